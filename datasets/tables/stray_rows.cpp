#include "datasets/tables/stray_rows.h"

#include <strings.h>

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "datasets/columns/shown_number.h"

namespace halognn {

bool is_decoration(const Rows& rows, Count row, char separator, Count columns) {
  const std::string_view first = rows.cell(row, 0);
  if (first.empty() || (first[0] != '#' && first[0] != '-') || rows.starts_with_quote(row))
    return false;
  bool is_rule = first.size() > 1;
  for (Count column = 0; column < rows.width(row) && is_rule; ++column)
    is_rule = trimmed(rows.cell(row, column), "-+").empty();
  return (first == "#" && separator == ' ') || first.starts_with("# ") ||
         (first[0] == '#' && rows.width(row) == 1 && columns > 1) || is_rule;
}

bool repeats_header(const Rows& rows, Count row, const ColumnNames& header,
                    const std::string& file) {
  const auto place_in_header = [&](Count column) {
    std::string_view cell = rows.cell(row, column);
    if (cell.starts_with(byte_order_mark))
      cell = trimmed(cell.substr(byte_order_mark.size()), "\"");
    const auto is_same = [&](const std::string& name) {
      return name.size() == cell.size() && strncasecmp(name.data(), cell.data(), cell.size()) == 0;
    };
    return is_same(header[column]) ? column
                                   : std::ranges::find_if(header, is_same) - header.begin();
  };
  const Count columns = std::ssize(header);
  const std::string_view first = rows.cell(row, 0);
  if (columns == 0 || (!first.empty() && first[0] >= '0' && first[0] <= '9')) return false;
  Count in_place = 0;
  std::set<Count> places;
  for (Count column = 0; column < columns; ++column) {
    const Count place = place_in_header(column);
    if (place == columns || !places.insert(place).second) return false;
    if (place == column) ++in_place;
  }
  if (in_place == columns) return true;
  throw InputError(
      "{}, line {}: the header comes again in another order; give the parts as separate files",
      file, rows.line(row));
}

bool names_a_total(std::string_view cell) {
  return is_one_of(
      trimmed(cell, " :"),
      {"total", "totals", "grand total", "subtotal", "sum", "average", "mean", "summe", "gesamt",
       "gesamtergebnis", "totale", "total general", "total général", "合计", "合計", "Итого"});
}

std::optional<std::string_view> footer_text(const Rows& rows, Count row, Count columns) {
  std::optional<std::string_view> text;
  bool has_numbers = false;
  for (Count column = 0; column < rows.width(row); ++column) {
    const std::string_view cell = rows.cell(row, column);
    if (cell.empty()) continue;
    if (parse_shown_number(cell)) {
      if (!text) return std::nullopt;  // That is its id, whatever word follows.
      has_numbers = true;
    } else if (!text) {
      text = cell;
    } else if (!names_a_total(*text) || !names_a_total(cell)) {
      return std::nullopt;
    }
  }
  // pandas names its margins All.
  if (!text || names_a_total(*text) || (*text == "All" && has_numbers)) return text;
  const bool is_remark = std::ranges::count(*text, ' ') > 1 || contains(*text, ": ") ||
                         text->ends_with("rows)") || *text == "(1 row)" || *text == "```";
  return is_remark && !has_numbers && columns > 1 ? text : std::nullopt;
}

}  // namespace halognn
