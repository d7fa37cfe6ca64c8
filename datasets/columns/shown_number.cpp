#include "datasets/columns/shown_number.h"

#include <cmath>
#include <string>

#include "base/numbers.h"
#include "base/text.h"

namespace halognn {
namespace {

constexpr std::size_t longest_shown_number = 64;
constexpr std::string_view digits = "0123456789";

using Affixes = std::initializer_list<std::string_view>;

const Affixes spaces{" ", "\u00a0", "\u202f", "\u2009"};
const Affixes number_signs{"-", "+", "\u2212"};
const Affixes units{"%",   "$",   "€",   "£",   "¥",   "￥",  "₹",   "₩",
                    "₽", "₺",   "₪",   "zł",  "R$",  "US$", "USD", "EUR",
                    "GBP", "JPY", "CNY", "CHF", "CAD", "AUD", "INR", "kr"};

// Returns what it took from the text's start.
std::string_view take_prefix(std::string_view& text, Affixes affixes) {
  for (const std::string_view affix : affixes) {
    if (!text.starts_with(affix)) continue;
    text.remove_prefix(affix.size());
    return affix;
  }
  return {};
}

std::string_view take_suffix(std::string_view& text, Affixes affixes) {
  for (const std::string_view affix : affixes) {
    if (!text.ends_with(affix)) continue;
    text.remove_suffix(affix.size());
    return affix;
  }
  return {};
}

// Groups have three digits, but for the first, and those of two in India's 12,34,567.
std::optional<double> parse_grouped(std::string_view text, char decimal_mark) {
  if (text.empty() || contains_any(text.substr(0, 1), "+-")) return std::nullopt;
  if (const auto plain = parse_number(text, decimal_mark)) return plain;
  const std::size_t first = text.find_first_not_of(digits);
  if (first < 1 || first > 3 || text[0] == '0') return std::nullopt;
  std::string joined(text.substr(0, first));
  text.remove_prefix(first);
  std::string_view rest = text;
  std::string_view mark = take_prefix(rest, spaces);
  if (mark.empty()) mark = take_prefix(rest, {decimal_mark == '.' ? "," : ".", "'", "’"});
  std::size_t group = 0;
  while (!mark.empty() && !take_prefix(text, {mark}).empty()) {
    group = std::min(text.find_first_not_of(digits), text.size());
    if (group != 3 && (group != 2 || mark != "," || first > 2)) return std::nullopt;
    joined += text.substr(0, group);
    text.remove_prefix(group);
  }
  if (group != 3 || (!text.empty() && text[0] != decimal_mark)) return std::nullopt;
  return parse_number(joined.append(text), decimal_mark);
}

// The seconds of 1:34:50.6, of 1:27.4 or of 06:00. A ratio such as 1:20 is none.
std::optional<double> parse_duration(std::string_view text) {
  const std::size_t first = text.find(':');
  const std::size_t last = text.rfind(':');
  const bool has_seconds = first != last || contains(text, ".");
  const auto sixtieths = [](std::string_view part) {
    const double value =
        part.substr(0, part.find('.')).size() == 2 ? parse_number(part).value_or(-1) : -1;
    return value >= 0 && value < 60 ? value : NAN;
  };
  const auto whole = parse_count(text.substr(0, first));
  if (!whole || (!has_seconds && (first != 2 || whole > 24))) return std::nullopt;
  auto value = static_cast<double>(*whole);
  if (first != last) value = 60 * value + sixtieths(text.substr(first + 1, last - first - 1));
  value = (60 * value + sixtieths(text.substr(last + 1))) * (has_seconds ? 1 : 60);
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

}  // namespace

std::optional<ShownNumber> parse_shown_number(std::string_view cell) {
  if (const auto plain = parse_number(cell)) {
    const std::size_t point = cell.find('.');
    if (point == std::string_view::npos) return ShownNumber{plain, plain};
    if (point + 4 != cell.size()) return ShownNumber{plain};
    // The point of 1.234 may also mark the thousands.
    take_prefix(cell, number_signs);
    const auto grouped = parse_grouped(cell, ',');
    return ShownNumber{plain, grouped ? std::copysign(*grouped, *plain) : grouped};
  }
  if (cell.size() > longest_shown_number) return std::nullopt;
  // East Asian keyboards type digits of full width, which start with these bytes.
  const std::string narrowed = contains(cell, "\xEF\xBC") ? folded(cell) : "";
  if (!narrowed.empty()) cell = narrowed;
  if (!contains_any(cell, digits) && !contains(cell, "-")) return std::nullopt;
  ShownNumber number;
  const auto take_brackets = [&] {
    if (number.bracketed || !cell.starts_with('(') || !cell.ends_with(')')) return;
    number.bracketed = true;
    cell = cell.substr(1, cell.size() - 2);
  };
  take_brackets();
  std::string_view sign = take_prefix(cell, number_signs);
  number.unit = take_prefix(cell, units);
  if (number.unit.empty()) number.unit = take_suffix(cell, units);
  while (!number.unit.empty() &&
         !(take_prefix(cell, spaces).empty() && take_suffix(cell, spaces).empty())) {
  }
  // Accountants write $(5) for minus five, and $- for nothing.
  take_brackets();
  if (cell == "-" && !number.unit.empty()) cell = "0";
  if (!contains_any(cell, digits)) return std::nullopt;
  if (sign.empty() && !number.unit.empty()) sign = take_prefix(cell, number_signs);
  if (number.bracketed && !sign.empty()) return std::nullopt;
  const bool negative = number.bracketed || (!sign.empty() && sign != "+");
  const auto reading = [&](char decimal_mark) -> std::optional<double> {
    const auto size =
        contains(cell, ":") ? parse_duration(cell) : parse_grouped(cell, decimal_mark);
    if (!size) return std::nullopt;
    return (negative ? -*size : *size) / (number.unit == "%" ? 100 : 1);
  };
  number.with_point = reading('.');
  number.with_comma = reading(',');
  return number.with_point || number.with_comma ? std::optional(number) : std::nullopt;
}

}  // namespace halognn
