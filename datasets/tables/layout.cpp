#include "datasets/tables/layout.h"

#include <map>

#include "base/numbers.h"
#include "base/text.h"
#include "datasets/input/csv_reader.h"
#include "datasets/input/marks.h"
#include "graph/dataset.h"

namespace halognn {
namespace {

// Spaces come last, since cells often hold them.
constexpr std::string_view separators = "\t;,| ";
constexpr Count most_title_rows = 32;
constexpr Count sampled_rows = 200;

struct SampleRow {
  Count line;
  ColumnNames cells;
  bool quoted;  // In its first cell.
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
        sample.push_back({rows.line(row), std::move(cells), rows.starts_with_quote(row)});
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

bool may_be_comment(const SampleRow& row) {
  return row.cells[0].starts_with("sep=") || (!row.quoted && row.cells[0].find_first_of("#%") == 0);
}

// A row that starts with a hashtag is data if it is as wide as the others, and they start with
// text.
void drop_first_comments(std::vector<SampleRow>& sample) {
  const auto plain = std::ranges::find_if_not(sample, may_be_comment);
  const SampleRow* like = sample.empty()          ? nullptr
                          : plain == sample.end() ? &sample.back()
                                                  : &*plain;
  const auto is_comment = [&](const SampleRow& row) {
    const std::string& first = row.cells[0];
    const bool is_tag = first.size() > 1 && !contains_any(first.substr(1), " #%=") &&
                        row.cells.size() == like->cells.size() && !parse_number(like->cells[0]);
    return may_be_comment(row) && !is_tag;
  };
  sample.erase(sample.begin(), std::ranges::find_if_not(sample, is_comment));
}

// Words above numbers are names, and so is pandas's 0, 1, 2 above words or in a wide table. Words
// above codes such as DB001 may be.
FirstRow judge_first_row(const std::vector<SampleRow>& sample) {
  const ColumnNames& first = sample[0].cells;
  const auto has_digit = [](const std::string& cell) { return contains_any(cell, "0123456789"); };
  const auto is_word = [&](const std::string& cell) {
    return !is_number_cell(cell) && !is_missing(cell);
  };
  const auto any_column = [&](const auto& on_top, const auto& below) {
    for (std::size_t column = 0; column < first.size() && sample.size() > 1; ++column) {
      const auto fits = [&](const SampleRow& row) {
        return column < row.cells.size() && below(row.cells[column]);
      };
      if (on_top(first[column]) && 10 * std::count_if(sample.begin() + 1, sample.end(), fits) >=
                                       9 * (std::ssize(sample) - 1))
        return true;
    }
    return false;
  };
  if (first == numbered_names(std::ssize(first)) &&
      (first.size() > 3 || any_column(is_number_cell, is_word)))
    return FirstRow::names;
  const ColumnNames after_index(first.begin() + 1, first.end());
  if (first[0].empty() && first.size() > 2 && after_index == numbered_names(std::ssize(first) - 1))
    return FirstRow::names;
  if (std::ranges::none_of(first, is_number_cell) && any_column(is_word, is_number_cell))
    return FirstRow::names;
  return sample.size() > 3 && std::ranges::none_of(first, has_digit) &&
                 any_column(is_word, has_digit)
             ? FirstRow::perhaps_names
             : FirstRow::like_the_rest;
}

std::optional<Layout> recognised_layout(std::vector<SampleRow>& sample, char separator,
                                        const LayoutHints& hints) {
  std::map<std::size_t, Count> full_rows;  // By width.
  for (Count row = 0; row < std::min(std::ssize(sample), most_title_rows); ++row) {
    ColumnNames cells = sample[row].cells;
    if (separator == ' ' && cells.size() > 1 && cells[0] == "#") cells.erase(cells.begin());
    // A title's words may include a column's name, but then the next row is seldom as wide.
    const bool fits = separator != ' ' || row + 1 == std::ssize(sample) ||
                      sample[row + 1].cells.size() == cells.size();
    // Below several rows like it, this is data that happens to spell a column's name.
    const bool among_data =
        cells.size() > 1 && full_rows[cells.size()] > (hints.may_lack_header ? 0 : 1);
    if (fits && !among_data && hints.is_header(cells))
      return Layout{separator,
                    sample[row].line,
                    0,
                    std::move(cells),
                    true,
                    FirstRow::names,
                    row + 1 < std::ssize(sample)};
    if (!may_be_comment(sample[row]) && std::ranges::count(cells, "") == 0)
      ++full_rows[cells.size()];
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

bool is_number_cell(const std::string& cell) {
  return parse_number(cell) || parse_number(cell, ',');
}

Layout find_layout(std::string_view head, bool is_whole, const LayoutHints& hints) {
  const std::string tamed = with_plain_titles(head);
  Layout best;
  double best_regularity = -1;
  for (const char separator : separators) {
    std::vector<SampleRow> sample = sample_of(tamed, is_whole, separator);
    if (auto found = recognised_layout(sample, separator, hints)) {
      // Under a one-column header, commas show a stray cell and other separators would hide it.
      const bool better = found->cells.size() > best.cells.size() ||
                          (found->cells.size() == 1 && best.cells.size() == 1 && separator == ',');
      if (!best.recognised || (better && separator != ' ')) best = std::move(*found);
    }
    drop_first_comments(sample);
    if (best.recognised || sample.empty()) continue;
    const bool fits_header =
        separator == hints.separator && std::ssize(sample[0].cells) == hints.columns;
    const double regularity = fits_header ? 2 : regularity_of(sample);
    if (regularity <= best_regularity) continue;
    best_regularity = regularity;
    best = {separator,        sample[0].line, 0, sample[0].cells, false, judge_first_row(sample),
            sample.size() > 1};
  }
  skip_to_line(head, best);
  return best;
}

}  // namespace halognn
