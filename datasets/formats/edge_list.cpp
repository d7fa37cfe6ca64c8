// Two whole numbers on each line, source and destination, as SNAP publishes graphs.

#include <cmath>
#include <regex>

#include "base/error.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/text.h"
#include "datasets/formats/format.h"
#include "datasets/ids/dangling_edges.h"
#include "datasets/ids/edge_ends.h"
#include "datasets/input/line_reader.h"
#include "datasets/input/marks.h"
#include "datasets/tables/stray_rows.h"

namespace halognn {
namespace {

constexpr int most_heading_lines = 8;
constexpr std::size_t longest_header_line = 60;

// An empty cell counts as a field unless it ends the line, so that no column can shift.
void split_fields(std::string_view line, Fields& fields) {
  const auto ends_cell = [](char byte) { return byte == ',' || byte == ';' || byte == '|'; };
  const auto separates = [&](char byte) { return byte == ' ' || byte == '\t' || ends_cell(byte); };
  fields.clear();
  std::size_t cells_ended = 0;
  for (const auto* at = line.begin(); at != line.end();) {
    const auto* end = std::find_if(at, line.end(), separates);
    const std::string_view field = trimmed({at, end}, "\"'");
    const bool comment = field.starts_with('#') || (fields.empty() && field.starts_with('%'));
    if (comment && !is_error_cell(field)) return;
    if (!field.empty()) {
      fields.resize(std::max(fields.size(), cells_ended));
      fields.push_back(field);
    }
    at = std::find_if_not(end, line.end(), separates);
    cells_ended += std::count_if(end, at, ends_cell);
  }
}

// Ids may have passed through floats, as "7.0" or in numpy.savetxt's long exponent form.
std::optional<GlobalId> parse_id(std::string_view field) {
  if (const auto id = parse_count(field)) return id;
  const double value = parse_number(field).value_or(-1);
  const bool exact = (field.ends_with(".0") || contains(field, "e+")) &&
                     !is_rounded_number(field) && value >= 0 && value == std::trunc(value);
  return exact ? std::optional(static_cast<GlobalId>(value)) : std::nullopt;
}

// A title or a header. A line that could be a mistyped edge is neither.
bool is_heading(const Fields& fields) {
  const auto numeric = [](std::string_view field) {
    return field.find_first_not_of("0123456789+-.eE") == std::string_view::npos;
  };
  if (fields.size() <= 2) return std::ranges::none_of(fields, numeric);
  return !numeric(fields[0]) && !(numeric(fields[1]) && numeric(fields[2]));
}

bool names_destination_first(std::string_view line) {
  static const std::regex header(
      R"(\W*(dst|dest|destination|target|tgt|to)([ _]?node)?([ _]?id)?\W+(src|source|from)([ _]?node)?([ _]?id)?\W*)",
      std::regex::icase);
  return line.size() <= longest_header_line && std::regex_match(line.begin(), line.end(), header);
}

struct ListedEdges {
  Spool<GlobalId> ends;  // Source and destination of each, in turn.
  std::string first_place;
  std::optional<IdSets> sets;
};

// A third column is refused, because it could be a weight, a time or a row number.
void add_edge(const Fields& fields, std::string_view line, const LineReader& lines,
              Spool<GlobalId>& ends) {
  if (fields.size() != 2) {
    throw InputError("{}: {} has {} columns; {} import it as a table with --edges", lines.place(),
                     quote(line), fields.size(),
                     contains(line, "{")
                         ? "save it by networkx's write_edgelist with data=False, or save "
                           "to_pandas_edgelist(graph) as CSV and"
                         : "keep only source and destination, or");
  }
  for (const std::string_view field : fields) {
    const auto id = parse_id(field);
    if (!id) {
      throw InputError("{}: {} is {}", lines.place(), quote(field),
                       is_rounded_number(field)
                           ? "a rounded number; export the ids again, as text"
                           : "not a whole number from 0 to 2^63 - 1; correct it, or import a table "
                             "of text ids with --edges");
    }
    ends.push_back(*id);
  }
}

ListedEdges read_listed_edges(const InputFile& file, const Notify& notify) {
  LineReader lines(file);
  ListedEdges listed;
  std::vector<std::string> skipped;
  bool destination_first = false;
  Fields fields;
  while (const auto line = lines.next()) {
    split_fields(*line, fields);
    if (fields.size() == 3 && fields[2] == "{}") fields.pop_back();  // As networkx ends a line.
    if (listed.ends.empty()) {
      if (!listed.sets) listed.sets = id_sets_of_comment(*line);
      if (!listed.sets &&
          (fields.size() == 2 || (fields.size() == 4 && is_one_of(fields[1], {"id"}))))
        listed.sets = id_sets_of_columns(fields[0], fields[fields.size() / 2]);
      if (names_destination_first(*line)) {
        destination_first = true;
        skipped.push_back(fmt::format("{}: the header puts destinations first", lines.place()));
        continue;
      }
      if (!fields.empty() && std::ssize(skipped) < most_heading_lines && is_heading(fields)) {
        skipped.push_back(fmt::format("{}: took {} as a heading", lines.place(), quote(*line)));
        continue;
      }
      listed.first_place = lines.place();
    }
    if (fields.empty()) continue;
    if (names_a_total(fields[0])) {
      skipped.push_back(fmt::format("{}: skipped the total {}", lines.place(), quote(*line)));
      continue;
    }
    if (destination_first && fields.size() == 2) std::swap(fields[0], fields[1]);
    add_edge(fields, *line, lines, listed.ends);
  }
  if (listed.ends.empty()) {
    throw InputError(
        "{} holds no edges; write each as two whole numbers on a line, or import a table with "
        "--edges",
        file.name);
  }
  for (const std::string& note : skipped) notify(note);
  return listed;
}

// The nodes are the ids that occur, in ascending order, so gaps between them cost nothing.
RawDataset read_edge_list(Source& source, const ImportOptions& options, const Notify& notify) {
  constexpr Count lookahead = 32;
  const auto key_of = [](GlobalId id) {
    return IdIndex::Key{scramble(id), static_cast<std::uint64_t>(id)};
  };
  RawDataset raw;
  IdIndex ids;
  ListedEdges listed = read_listed_edges(source.file(source.members()[0]), notify);
  Spool<GlobalId>& endpoints = listed.ends;
  endpoints.blocks(2)([&](std::vector<GlobalId> ends) {
    for (Count at = 0; at < std::ssize(ends); ++at) {
      if (at + lookahead < std::ssize(ends)) ids.prefetch(key_of(ends[at + lookahead]));
      const IdIndex::Key key = key_of(ends[at]);
      const GlobalId row = ids.find(key);
      ends[at] = row != IdIndex::absent ? row : ids.insert(std::to_string(ends[at]), key);
      if (at % 2 == 1) raw.edges.add(ends[at - 1], ends[at]);
    }
    endpoints.release_before(2 * raw.edges.size());
  });
  raw.dataset.nodes = nodes_named_by(raw.edges, ids);
  if (!options.no_header) drop_line_of_sizes(raw, listed.first_place, notify);
  if (const auto sets = sides_of(listed.sets, options))
    keep_sets_apart(raw, *sets, options, notify);
  return raw;
}

}  // namespace

const Format edge_list_format{"an edge list",
                              [](const Source& source) { return source.members().size() == 1; },
                              read_edge_list};

}  // namespace halognn
