// Numbers in text. A cell is a number only if all of it is.
#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string_view>

#include "base/ids.h"
#include "base/text.h"

namespace halognn {

inline std::optional<double> parse_number(std::string_view text, char decimal_point = '.') {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_point);
  const char* end = fast_float::from_chars_advanced(text.begin(), text.end(), value, options).ptr;
  return !text.empty() && end == text.end() ? std::optional(value) : std::nullopt;
}

// From 0 to 2^63 - 1.
inline std::optional<Count> parse_count(std::string_view text) {
  Count value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool fine = error == std::errc() && end == text.end() && !text.starts_with('-');
  return fine ? std::optional(value) : std::nullopt;
}

// A count as std::to_string writes it, so that the number gives the text back.
inline std::optional<Count> parse_plain_count(std::string_view text) {
  return text.size() > 1 && text[0] == '0' ? std::nullopt : parse_count(text);
}

inline std::optional<bool> parse_truth(std::string_view text) {
  if (text.size() != 4 && text.size() != 5) return std::nullopt;
  const std::string word = lower_case(text);
  return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

// What programs write where a number is missing. Among text, these are ordinary words.
inline bool is_missing_number(std::string_view text) {
  constexpr std::array markers{"",     "nan",  "na",   "n/a", "#n/a", "#nv",
                               "<na>", "null", "none", "\\n", "?"};
  return text.size() <= 4 && std::ranges::count(markers, lower_case(text)) > 0;
}

// NA, None and null may be real classes. Markers such as NaN, #N/A and \N never are.
inline bool is_never_a_class(std::string_view text) {
  return is_missing_number(text) && (lower_case(text) == "nan" || text.find_first_of("#<\\") == 0);
}

}  // namespace halognn
