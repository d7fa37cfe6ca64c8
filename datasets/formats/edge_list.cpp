// Two whole numbers on each line, source and destination, as SNAP publishes graphs.

#include <charconv>
#include <cmath>
#include <regex>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "datasets/formats/format.h"
#include "datasets/input/line_reader.h"
#include "datasets/input/numbers.h"
#include "datasets/named_nodes.h"

namespace halognn {
namespace {

constexpr int most_heading_lines = 8;
constexpr std::size_t longest_header_line = 60;

// What a spreadsheet leaves in a failed cell. It must not pass for a comment.
bool is_error_cell(std::string_view field) {
  return field == "#N/A" ||
         (field.size() > 3 && field[0] == '#' && (field.back() == '!' || field.back() == '?') &&
          field.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos);
}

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

// Ids may have passed through floats, as "7.0" or in numpy.savetxt's long exponent form. A short
// exponent form is refused, because it has lost digits.
std::optional<GlobalId> parse_id(std::string_view field) {
  constexpr std::size_t exact_mantissa_length = 17;
  if (const std::size_t exponent = field.find("e+"); exponent != std::string_view::npos) {
    double value = -1;
    const bool exact = exponent >= exact_mantissa_length &&
                       std::from_chars(field.begin(), field.end(), value).ptr == field.end() &&
                       value >= 0 && value < 0x1p53 && value == std::trunc(value);
    return exact ? std::optional(static_cast<GlobalId>(value)) : std::nullopt;
  }
  if (field.ends_with(".0")) field.remove_suffix(2);
  return parse_count(field);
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

// Source and destination of each edge, in turn.
Spool<GlobalId> read_endpoints(const InputFile& file, const Notify& notify) {
  LineReader lines(file);
  Spool<GlobalId> endpoints;
  std::vector<std::string> headings;
  bool destination_first = false;
  Fields fields;
  while (const auto line = lines.next()) {
    split_fields(*line, fields);
    if (endpoints.empty() && names_destination_first(*line)) {
      destination_first = true;
      headings.push_back(fmt::format("{}: the header puts destinations first", lines.place()));
      continue;
    }
    if (fields.empty()) continue;

    if (endpoints.empty() && std::ssize(headings) < most_heading_lines && is_heading(fields)) {
      headings.push_back(fmt::format("{}: took {} as a heading", lines.place(), quote(*line)));
      continue;
    }
    if (fields.size() != 2) {
      throw InputError(
          "{}: {} has {} columns; keep only source and destination, or import it as a table with "
          "--edges",
          lines.place(), quote(*line), fields.size());
    }
    if (destination_first) std::swap(fields[0], fields[1]);
    for (const std::string_view field : fields) {
      const auto id = parse_id(field);
      if (!id) {
        throw InputError(
            "{}: {} is not a whole number from 0 to 2^63 - 1; correct it, or import a table of "
            "text ids with --edges",
            lines.place(), quote(field));
      }
      endpoints.push_back(*id);
    }
  }
  if (endpoints.empty()) {
    throw InputError(
        "{} holds no edges; write each as two whole numbers on a line, or import a table with "
        "--edges",
        file.name);
  }
  for (const std::string& heading : headings) notify(heading);
  return endpoints;
}

// The nodes are the ids that occur, in ascending order.
RawDataset read_edge_list(Source& source, const ImportOptions& /*options*/, const Notify& notify) {
  constexpr Count lookahead = 32;
  const auto key_of = [](GlobalId id) {
    return IdIndex::Key{scramble(id), static_cast<std::uint64_t>(id)};
  };
  RawDataset raw;
  IdIndex ids;
  Spool<GlobalId> endpoints = read_endpoints(source.file(source.members()[0]), notify);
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
  return raw;
}

}  // namespace

const Format edge_list_format{"an edge list",
                              [](const Source& source) { return source.members().size() == 1; },
                              read_edge_list};

}  // namespace halognn
