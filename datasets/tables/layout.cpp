#include "datasets/tables/layout.h"

#include <map>

#include "base/text.h"
#include "datasets/input/csv_reader.h"

namespace halognn {
namespace {

// Spaces come last, since cells often hold them.
constexpr std::string_view separators = "\t;,| ";
constexpr Count most_title_rows = 32;
constexpr Count sampled_rows = 200;

struct SampleRow {
  Count line;
  ColumnNames cells;
};

// Without blank rows.
std::vector<SampleRow> sample_of(std::string_view head, bool is_whole, char separator) {
  constexpr std::size_t piece_bytes = 1 << 14;
  CsvParser parser(separator, 1, "");
  std::vector<SampleRow> sample;
  Rows rows;
  for (bool more = true; more && std::ssize(sample) < sampled_rows;) {
    const std::string_view piece = head.substr(0, piece_bytes);
    head.remove_prefix(piece.size());
    more = !piece.empty();
    if (!more && !is_whole) break;
    parser.parse(piece, rows);
    for (Count row = 0; row < rows.size() && std::ssize(sample) < sampled_rows; ++row) {
      ColumnNames cells;
      for (Count column = 0; column < rows.width(row); ++column)
        cells.emplace_back(rows.cell(row, column));
      if (std::ranges::count(cells, "") < std::ssize(cells))
        sample.push_back({rows.line(row), std::move(cells)});
    }
  }
  return sample;
}

// A title such as '"Routes" of 2024' would open a cell that swallows the header. No row starts so.
std::string with_plain_titles(std::string_view head) {
  std::string text(head);
  std::size_t start = 0;
  for (Count line = 0; line < 2 * most_title_rows && start < text.size(); ++line) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::size_t closing = text.find('"', start + 1);
    if (text[start] == '"' && closing < end && text.find('"', closing + 1) >= end &&
        text.find_first_of("\t;,|", closing) > closing + 2 && closing + 1 < end) {
      text[start] = text[closing] = ' ';
    }
    start = end + 1;
  }
  return text;
}

bool is_comment(const SampleRow& row) {
  return row.cells[0].find_first_of("#%") == 0 || row.cells[0].starts_with("sep=");
}

std::optional<Layout> recognised_layout(std::vector<SampleRow>& sample, char separator,
                                        const HeaderTest& is_header) {
  std::map<std::size_t, Count> full_rows;  // By width.
  for (Count row = 0; row < std::min(std::ssize(sample), most_title_rows); ++row) {
    ColumnNames cells = sample[row].cells;
    if (separator == ' ' && cells.size() > 1 && cells[0] == "#") cells.erase(cells.begin());
    // A title's words may include a column's name, but then the next row is seldom as wide.
    const bool fits = separator != ' ' || row + 1 == std::ssize(sample) ||
                      sample[row + 1].cells.size() == cells.size();
    // Below several rows like it, this is data that happens to spell a column's name.
    const bool among_data = cells.size() > 1 && full_rows[cells.size()] > 1;
    if (fits && !among_data && is_header(cells))
      return Layout{separator, sample[row].line, 0, std::move(cells), true};
    if (!is_comment(sample[row]) && std::ranges::count(cells, "") == 0) ++full_rows[cells.size()];
  }
  return std::nullopt;
}

// The share of rows that have the commonest width, or none if that is one cell.
double regularity_of(const std::vector<SampleRow>& sample) {
  std::map<std::size_t, Count> widths;
  Count best = 0;
  for (const SampleRow& row : sample) {
    if (row.cells.size() > 1) best = std::max(best, ++widths[row.cells.size()]);
  }
  return ratio(best, std::ssize(sample));
}

void skip_to_line(std::string_view head, Layout& layout) {
  for (Count line = 1; line < layout.line; ++line) {
    const std::size_t end = head.find_first_of("\r\n", layout.offset);
    const std::string_view text = head.substr(layout.offset, end - layout.offset);
    if (layout.title.empty()) layout.title = trimmed(text, separators);
    layout.offset = end + (head.substr(end, 2) == "\r\n" ? 2 : 1);
  }
}

}  // namespace

Layout find_layout(std::string_view head, bool is_whole, const HeaderTest& is_header) {
  const std::string tamed = with_plain_titles(head);
  Layout best;
  double best_regularity = -1;
  for (const char separator : separators) {
    std::vector<SampleRow> sample = sample_of(tamed, is_whole, separator);
    if (auto found = recognised_layout(sample, separator, is_header)) {
      // Under a one-column header, commas show a stray cell and other separators would hide it.
      const bool better = found->cells.size() > best.cells.size() ||
                          (found->cells.size() == 1 && best.cells.size() == 1 && separator == ',');
      if (!best.recognised || (better && separator != ' ')) best = std::move(*found);
    }
    sample.erase(sample.begin(), std::ranges::find_if_not(sample, is_comment));
    const double regularity = regularity_of(sample);
    if (best.recognised || sample.empty() || regularity <= best_regularity) continue;
    best_regularity = regularity;
    best = {separator, sample[0].line, 0, std::move(sample[0].cells)};
  }
  skip_to_line(head, best);
  return best;
}

}  // namespace halognn
