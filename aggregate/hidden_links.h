// The links that one epoch leaves out of the graph. Every back end must draw these bits.
#pragma once

#include "base/random.h"

namespace halognn {

struct HiddenLinks {
  float share = 0;
  std::uint64_t key = 0;  // Derived from the seed and the epoch.

  // It goes by the ends' rows in the dataset, in either order. A loop is no link.
  [[nodiscard]] constexpr bool hides(GlobalId one, GlobalId other) const {
    const auto low = static_cast<std::uint64_t>(one < other ? one : other);
    const auto high = static_cast<std::uint64_t>(one < other ? other : one);
    const std::uint64_t draw = scramble(key + (low << 32U | high) * golden_gamma) >> 40U;
    return one != other && draw < static_cast<std::uint64_t>(share * 0x1p24F);
  }
  // As with dropout, the links that stay make up for the others.
  [[nodiscard]] constexpr float factor(GlobalId one, GlobalId other) const {
    const float kept = one == other ? 1 : 1 / (1 - share);
    return kept * static_cast<float>(!hides(one, other));
  }
};

}  // namespace halognn
