// A square matrix in Matrix Market's coordinate form. Entry (i, j) is the edge from i to j.
#include "base/error.h"
#include "base/numbers.h"
#include "datasets/formats/format.h"
#include "datasets/graph_builder.h"
#include "datasets/input/line_reader.h"

namespace halognn {
namespace {

struct Banner {
  bool has_values;
  bool mirrored;
  bool skew;
};

Banner read_banner(LineReader& lines) {
  Fields fields;
  const bool any = lines.next_words(fields, '\0');
  std::vector<std::string> words;
  for (const std::string_view field : fields) words.push_back(lower_case(field));
  if (!any || words.size() != 5 || !words[0].ends_with("%matrixmarket") || words[1] != "matrix") {
    throw InputError(
        "{}: the banner is missing; start with %%MatrixMarket matrix coordinate real general",
        lines.place());
  }
  const auto require = [&](const std::string& word, std::initializer_list<std::string_view> known) {
    if (std::ranges::count(known, word) > 0) return;
    throw InputError("{}: a matrix that is {} is not read as a graph; save it as {}", lines.place(),
                     quote(word), *known.begin());
  };
  require(words[2], {"coordinate"});
  require(words[3], {"real", "double", "integer", "unsigned-integer", "pattern"});
  require(words[4], {"general", "symmetric", "skew-symmetric", "hermitian"});
  return {words[3] != "pattern", words[4] != "general", words[4] == "skew-symmetric"};
}

// Returns the nodes and the entries.
std::pair<Count, Count> read_size_line(LineReader& lines) {
  Fields fields;
  const bool any = lines.next_words(fields, '%');
  if (!any || fields.size() != 3 ||
      !std::ranges::all_of(fields, [](auto field) { return parse_count(field).has_value(); }))
    throw InputError("{}: the sizes are missing; give rows, columns and entries", lines.place());
  const Count rows = parse_count(fields[0]).value_or(0);
  if (parse_count(fields[1]) != rows) {
    throw InputError("{}: the matrix is {} x {}; a graph needs one row and one column a node",
                     lines.place(), fields[0], fields[1]);
  }
  return {rows, parse_count(fields[2]).value_or(0)};
}

RawDataset read_matrix_market(Source& source, const ImportOptions& options, const Notify& notify) {
  LineReader lines(source.file(source.require({".mtx", ".mm"}, "Matrix Market")));
  const Place place = [&] { return lines.place(); };
  const Banner banner = read_banner(lines);
  const auto [nodes, promised] = read_size_line(lines);
  const std::string size_line = place();
  RawDataset raw;
  EdgeList& edges = raw.edges;
  Count entries = 0;
  for (Fields fields; lines.next_words(fields, '%'); ++entries) {
    if (fields.size() != (banner.has_values ? 3 : 2)) {
      throw InputError("{}: it has {} fields; the banner asks for a row, a column{}", place(),
                       fields.size(), banner.has_values ? " and a value" : " and no value");
    }
    const auto row_in = [&, most = std::min(nodes, max_nodes)](std::string_view field) {
      const Count index = parse_count(field).value_or(0);
      if (index < 1 || index > most)
        throw InputError("{}: {} is not an index; use 1 to {}", place(), quote(field), most);
      return index - 1;
    };
    const GlobalId row = row_in(fields[0]);
    const GlobalId column = row_in(fields[1]);
    const bool mirrored = banner.mirrored && row != column;
    edges.add(row, column);
    if (mirrored) edges.add(column, row);
    if (!banner.has_values) continue;
    const float weight = options.drop_weights ? (parse_number(fields[2]) == 0 ? 0.0F : 1.0F)
                                              : parse_weight(fields[2], place);
    edges.data.weights.push_back(weight);
    if (mirrored) edges.data.weights.push_back(banner.skew ? -weight : weight);
  }
  if (entries != promised) {
    throw InputError(
        "{}: {} entries are promised, but {} follow; copy the file again, or correct it", size_line,
        promised, entries);
  }
  require_plausible_nodes(nodes, entries, size_line);
  drop_weightless(edges, notify);
  if (options.drop_weights) edges.data = {};
  raw.dataset.nodes = nodes_counted_from_one(nodes);
  return raw;
}

}  // namespace

const Format matrix_market_format{"Matrix Market",
                                  [](const Source& source) {
                                    return source.has({".mtx", ".mm"});
                                  },
                                  read_matrix_market};

}  // namespace halognn
