#include "datasets/tables/stray_rows.h"

#include <strings.h>

#include <set>

#include "base/error.h"
#include "base/text.h"

namespace halognn {

bool is_decoration(const Rows& rows, Count row, char separator) {
  const std::string_view first = rows.cell(row, 0);
  if (first.empty() || (first[0] != '#' && first[0] != '-')) return false;
  const auto is_rule = [](std::string_view cell) {
    return cell.size() > 1 && trimmed(cell, "-+").empty();
  };
  return (first == "#" && separator == ' ') || first.starts_with("# ") ||
         (is_rule(first) && is_rule(rows.cell(row, rows.width(row) - 1)));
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
  constexpr std::array names{"total", "totals", "grand total", "sum", "summe", "gesamt"};
  return std::ranges::count(names, lower_case(trimmed(cell, " :"))) > 0;
}

}  // namespace halognn
