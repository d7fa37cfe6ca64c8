// Numbers as spreadsheets show them: 12%, $1,339.49, 1 234,5, (300), or 1:30:00 for seconds.
#pragma once

#include <optional>
#include <string_view>

namespace halognn {

// 1,234 and 1.234 have two readings, and a cell alone cannot tell which is meant.
struct ShownNumber {
  std::optional<double> with_point;  // If the decimal mark is a point.
  std::optional<double> with_comma;
  std::string_view unit;   // A currency, or %, which has already divided the number by 100.
  bool bracketed = false;  // Accountants mean a negative number.
};

// Empty if the cell has neither reading.
std::optional<ShownNumber> parse_shown_number(std::string_view cell);

}  // namespace halognn
