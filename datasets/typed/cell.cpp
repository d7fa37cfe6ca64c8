#include "datasets/typed/cell.h"

#include <fmt/format.h>

#include <chrono>

#include "datasets/columns/shown_date.h"

namespace halognn {
namespace {

constexpr std::int64_t microseconds_a_day = 86'400'000'000;

// Whole days from 1970, and the microseconds of the last.
std::pair<std::int64_t, std::int64_t> days_and_rest(std::int64_t microseconds) {
  const auto [days, rest] = std::div(microseconds, microseconds_a_day);
  return rest < 0 ? std::pair(days - 1, rest + microseconds_a_day) : std::pair(days, rest);
}

std::string instant_text(std::int64_t microseconds) {
  const auto [days, rest] = days_and_rest(microseconds);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  std::string text =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  const auto [seconds, fraction] = std::div(rest, std::int64_t{1'000'000});
  if (rest > 0)
    text += fmt::format(" {:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  return fraction > 0 ? fmt::format("{}.{:06}", text, fraction) : text;
}

std::string float_text(double value) {
  const bool is_whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
  return is_whole ? std::to_string(std::llround(value)) : fmt::to_string(value);
}

}  // namespace

double Cell::number() const {
  switch (type.value) {
    case ValueType::truth:
      return bytes[0] != 0 ? 1 : 0;
    case ValueType::int64:
      return static_cast<double>(as<std::int64_t>());
    case ValueType::uint64:
      return static_cast<double>(as<std::uint64_t>());
    case ValueType::float32:
      return as<float>();
    case ValueType::instant: {
      const auto [days, rest] = days_and_rest(as<std::int64_t>());
      return static_cast<double>(days + days_to_1970) +
             static_cast<double>(rest) / static_cast<double>(microseconds_a_day);
    }
    default:
      return as<double>();
  }
}

std::string Cell::text() const {
  if (type.is_list) {
    std::string list;
    for_each_entry([&](const Cell& entry) { list += (list.empty() ? "" : ", ") + entry.text(); });
    return '[' + list + ']';
  }
  if (type.has_floats()) return float_text(number());
  switch (type.value) {
    case ValueType::truth:
      return number() != 0 ? "True" : "False";
    case ValueType::int64:
      return fmt::to_string(as<std::int64_t>());
    case ValueType::uint64:
      return fmt::to_string(as<std::uint64_t>());
    case ValueType::instant:
      return instant_text(as<std::int64_t>());
    default:
      return std::string(bytes);
  }
}

}  // namespace halognn
