// The encodings of rows in a message. Every back end uses these functions, so that any two agree.
//
// bf16 rounds to the nearest, with ties to even. An int8 row is a float32 step, then a level for
// each column, rounded up or down at random so that the mean is right. Both keep a row with NaN
// from looking sound.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "base/precision.h"
#include "base/random.h"

namespace halognn {

enum class Wire { fp32, bf16, int8 };

// In the order of the values above.
inline constexpr std::array wire_names{"fp32", "bf16", "int8"};

struct Encoding {
  Wire wire = Wire::fp32;
  std::uint64_t key = 0;  // Of int8's rounding.
};

constexpr Count encoded_row_bytes(Wire wire, Count width) {
  if (wire == Wire::int8) return width + Count{sizeof(float)};
  return width * (wire == Wire::bf16 ? 2 : 4);
}

inline constexpr std::int32_t int8_limit = 127;

constexpr float int8_step(std::int32_t largest_magnitude) {
  return std::bit_cast<float>(largest_magnitude) / int8_limit;
}

// Otherwise every level of the row is zero.
constexpr bool has_levels(float step) {
  return step != 0 && magnitude_of(step) < infinite_magnitude;
}

constexpr std::int8_t int8_level(float value, float step, std::uint64_t row_key, Count column) {
  // 16 bits of noise add exactly to a whole level, so zero stays zero.
  const float noise = static_cast<float>(column_draw(row_key, column) >> 8) * 0x1p-16F;
  const std::int32_t level = static_cast<std::int32_t>(value / step + (noise + 128)) - 128;
  const std::int32_t capped = level > int8_limit ? int8_limit : level;
  return static_cast<std::int8_t>(capped < -int8_limit ? -int8_limit : capped);
}

}  // namespace halognn
