// Numbers in text. A text is a number only if all of it is.
#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <limits>
#include <optional>
#include <string_view>

#include "base/ids.h"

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

inline constexpr float underflowed = std::numeric_limits<float>::denorm_min();

// What is too small for a float32 becomes `underflowed`, so that it is not taken for a zero.
inline float to_float32(double value) {
  const auto rounded = static_cast<float>(value);
  if (rounded != 0 || value == 0) return rounded;
  return value < 0 ? -underflowed : underflowed;
}

}  // namespace halognn
