// A matrix in Matrix Market's coordinate form. Entry (i, j) is the edge from i to j. Unless it is
// square, its rows and its columns are two types of node.
#include "base/error.h"
#include "base/numbers.h"
#include "datasets/formats/format.h"
#include "datasets/graph_builder.h"
#include "datasets/ids/edge_ends.h"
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

// Returns the rows, the columns and the entries.
std::array<Count, 3> read_size_line(LineReader& lines, const Banner& banner) {
  Fields fields;
  const bool any = lines.next_words(fields, '%');
  if (!any || fields.size() != 3 ||
      !std::ranges::all_of(fields, [](auto field) { return parse_count(field).has_value(); }))
    throw InputError("{}: the sizes are missing; give rows, columns and entries", lines.place());
  std::array<Count, 3> sizes{};
  std::ranges::transform(fields, sizes.begin(),
                         [](auto field) { return parse_count(field).value_or(0); });
  if (sizes[0] != sizes[1] && banner.mirrored) {
    throw InputError(
        "{}: the matrix is {} x {}, and so not symmetric; correct its sizes or its banner",
        lines.place(), fields[0], fields[1]);
  }
  return sizes;
}

RawDataset read_matrix_market(Source& source, const ImportOptions& options, const Notify& notify) {
  LineReader lines(source.file(source.require({".mtx", ".mm"}, "Matrix Market")));
  const Place place = [&] { return lines.place(); };
  const Banner banner = read_banner(lines);
  const auto [rows, columns, promised] = read_size_line(lines, banner);
  const std::string size_line = place();
  RawDataset raw;
  EdgeList& edges = raw.edges;
  Count entries = 0;
  for (Fields fields; lines.next_words(fields, '%'); ++entries) {
    if (fields.size() != (banner.has_values ? 3 : 2)) {
      throw InputError("{}: it has {} fields; the banner asks for a row, a column{}", place(),
                       fields.size(), banner.has_values ? " and a value" : " and no value");
    }
    const auto row_in = [&](std::string_view field, Count size) {
      const Count most = std::min(size, max_nodes);
      const Count index = parse_count(field).value_or(0);
      if (index < 1 || index > most)
        throw InputError("{}: {} is not an index; use 1 to {}", place(), quote(field), most);
      return index - 1;
    };
    const GlobalId row = row_in(fields[0], rows);
    const GlobalId column = row_in(fields[1], columns);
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
  const bool has_sides = rows != columns || !options.earlier_sides.empty();
  require_plausible_nodes(std::max(rows, columns), entries, size_line);
  if (has_sides) require_node_memory(rows + columns, size_line);
  drop_weightless(edges, notify);
  if (options.drop_weights) edges.data = {};
  if (has_sides) {
    set_matrix_sides(raw, {rows, columns}, 1, notify);
  } else {
    raw.dataset.nodes = nodes_counted_from_one(rows);
  }
  return raw;
}

}  // namespace

const Format matrix_market_format{"Matrix Market",
                                  [](const Source& source) {
                                    return source.has({".mtx", ".mm"});
                                  },
                                  read_matrix_market};

}  // namespace halognn
