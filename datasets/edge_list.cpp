#include "datasets/edge_list.h"

#include <charconv>
#include <cmath>
#include <regex>

#include "base/error.h"
#include "base/text.h"
#include "datasets/line_reader.h"

namespace halognn {
namespace {

constexpr int most_heading_lines = 8;
constexpr std::size_t longest_quote = 60;

using Fields = std::vector<std::string_view>;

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
  GlobalId id = 0;
  const auto [end, error] = std::from_chars(field.begin(), field.end(), id);
  if (error != std::errc() || end != field.end() || id < 0) return std::nullopt;
  return id;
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
      R"(\W*(dst|dest|destination|target|to)([ _]?node)?([ _]?id)?\W+(src|source|from)([ _]?node)?([ _]?id)?\W*)",
      std::regex::icase);
  return line.size() <= longest_quote && std::regex_match(line.begin(), line.end(), header);
}

// Source and destination of each edge, in turn.
std::vector<GlobalId> read_endpoints(const std::filesystem::path& path, const Notify& notify) {
  LineReader lines(path);
  std::vector<GlobalId> endpoints;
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
    const std::string_view quote = line->substr(0, longest_quote);
    if (endpoints.empty() && std::ssize(headings) < most_heading_lines && is_heading(fields)) {
      headings.push_back(fmt::format("{}: took {:?} as a heading", lines.place(), quote));
      continue;
    }
    if (fields.size() != 2) {
      throw InputError(
          "{}: {:?} has {} columns; keep only source and destination, or start a comment with #",
          lines.place(), quote, fields.size());
    }
    if (destination_first) std::swap(fields[0], fields[1]);
    for (const std::string_view field : fields) {
      const auto id = parse_id(field);
      if (!id) {
        throw InputError(
            "{}: {:?} is not a node id; use whole numbers from 0 to 2^63 - 1, or start a comment "
            "with #",
            lines.place(), field.substr(0, longest_quote));
      }
      endpoints.push_back(*id);
    }
  }
  if (endpoints.empty()) {
    throw InputError("{} holds no edges; write each as two whole numbers on a line", path.string());
  }
  for (const std::string& heading : headings) notify(heading);
  return endpoints;
}

}  // namespace

Dataset read_edge_list(const std::filesystem::path& path, const Notify& notify) {
  std::vector<GlobalId> endpoints = read_endpoints(path, notify);
  std::vector<GlobalId> ids = endpoints;
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());

  Dataset dataset{.nodes = NodeData::blank(std::ssize(ids))};
  if (ids.back() != std::ssize(ids) - 1) {
    for (const GlobalId id : ids) append_text(dataset.nodes.names, std::to_string(id));
    for (GlobalId& id : endpoints) id = std::lower_bound(ids.begin(), ids.end(), id) - ids.begin();
  }
  dataset.graph = group_by_row<GlobalId>(std::ssize(ids), [&](auto emit) {
    for (std::size_t at = 0; at < endpoints.size(); at += 2) emit(endpoints[at + 1], endpoints[at]);
  });
  dataset.graph.sort_rows();
  return dataset;
}

}  // namespace halognn
