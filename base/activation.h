// What follows a layer's linear part: ReLU, then dropout. Every back end must draw these bits.
#pragma once

#include <cstdint>

#include "base/ids.h"
#include "base/random.h"

namespace halognn {

struct Dropout {
  float rate = 0;
  std::uint64_t key = 0;  // Derived from the seed, the epoch and the layer.

  // The column hash is 32-bit so that it vectorises. Its multipliers are Wellons's "lowbias32".
  static constexpr std::uint32_t column_step = 0x9e3779b9U;
  static constexpr std::uint32_t first_multiplier = 0x7feb352dU;
  static constexpr std::uint32_t second_multiplier = 0x846ca68bU;

  [[nodiscard]] bool active() const { return rate > 0; }
  [[nodiscard]] float kept_scale() const { return 1 / (1 - rate); }
  // An entry is dropped when its 24-bit draw is below this.
  [[nodiscard]] std::int32_t threshold() const { return static_cast<std::int32_t>(rate * 0x1p24F); }
  // Keyed by the dataset's row, so that the mask is the same under every partition.
  [[nodiscard]] std::uint64_t row_key(GlobalId row) const { return derive_key(key, row); }

  [[nodiscard]] bool keeps(std::uint64_t key_of_row, Count column) const {
    std::uint32_t bits =
        static_cast<std::uint32_t>(key_of_row) + static_cast<std::uint32_t>(column) * column_step;
    bits = (bits ^ (bits >> 16U)) * first_multiplier;
    bits ^= static_cast<std::uint32_t>(key_of_row >> 32U);
    bits = (bits ^ (bits >> 15U)) * second_multiplier;
    return static_cast<std::int32_t>(bits >> 8U) >= threshold();
  }
};

struct Activation {
  bool relu = false;
  Dropout dropout;
};

}  // namespace halognn
