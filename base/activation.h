// What follows a layer's linear part: ReLU, then dropout. Every back end must draw these bits.
#pragma once

#include <cstdint>
#include <limits>

#include "base/host_device.h"
#include "base/ids.h"
#include "base/random.h"

namespace halognn {

struct Dropout {
  float rate = 0;
  std::uint64_t key = 0;  // Derived from the seed, the epoch and the layer.

  [[nodiscard]] constexpr bool active() const { return rate > 0; }
  [[nodiscard]] constexpr float kept_scale() const { return 1 / (1 - rate); }
  // An entry is dropped when its 24-bit draw is below this.
  [[nodiscard]] constexpr std::int32_t threshold() const {
    return static_cast<std::int32_t>(rate * 0x1p24F);
  }
  // Keyed by the dataset's row, so that the mask is the same under every partition.
  [[nodiscard]] constexpr std::uint64_t row_key(GlobalId row) const { return derive_key(key, row); }

  [[nodiscard]] constexpr bool keeps(std::uint64_t key_of_row, Count column) const {
    return column_draw(key_of_row, column) >= threshold();
  }
  [[nodiscard]] constexpr float factor(std::uint64_t key_of_row, Count column) const {
    const float scale = kept_scale();
    return keeps(key_of_row, column) ? scale : 0;
  }
  // Without dropout there may be no `dataset_rows`, and any key keeps everything.
  template <class Keys>
  [[nodiscard]] HALOGNN_HOST_DEVICE std::uint64_t key_in(const Keys& dataset_rows,
                                                         Count row) const {
    return active() ? row_key(dataset_rows[row]) : 0;
  }
};

struct Activation {
  bool relu = false;
  Dropout dropout;

  [[nodiscard]] constexpr bool is_identity() const { return !relu && !dropout.active(); }
  // A NaN stays, and shows in the loss.
  [[nodiscard]] constexpr float apply(float value, std::uint64_t key_of_row, Count column) const {
    const float lowest = relu ? 0 : -std::numeric_limits<float>::infinity();
    const float kept = (value < lowest ? 0 : value) * dropout.kept_scale();
    return dropout.keeps(key_of_row, column) ? kept : 0;
  }
};

}  // namespace halognn
