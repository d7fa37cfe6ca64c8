// Dates, with or without a time of day, as days in UTC. They count from 30 December 1899, as in
// spreadsheets, so a column that was saved as serial numbers gives the same features.
// As a float32 feature, a date of our time resolves about six minutes. Splits by time use doubles.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace halognn {

inline constexpr int days_to_1970 = 25569;

// 01/02/2024 has two readings, and a cell alone cannot tell which is meant.
struct ShownDate {
  std::optional<double> day_first;
  std::optional<double> month_first;
  bool lacks_century = false;  // 69 to 99 are then in the 1900s.
};

// Empty if the cell has neither reading. Digits alone, as in 20240131, need `surely_a_date`.
std::optional<ShownDate> parse_shown_date(std::string_view cell, bool surely_a_date);
// As in 2024-01-31, with the time of day unless that is midnight.
std::string shown_date(double days);

}  // namespace halognn
