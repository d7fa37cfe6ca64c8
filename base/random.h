// Counter-based random numbers: a value depends on its key alone, never on ranks or threads.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

#include "base/ids.h"

namespace halognn {

inline constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15ULL;

// The SplitMix64 finaliser (Steele, Lea and Flood 2014, with Stafford's constants).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

// Names an independent stream: derive_key(seed, Purpose::dropout, epoch, layer).
template <class... Path>
constexpr std::uint64_t derive_key(std::uint64_t key, Path... path) {
  ((key = scramble(scramble(key + golden_gamma) + static_cast<std::uint64_t>(path))), ...);
  return key;
}

// A cheaper hash for the columns of a row, 32-bit so that it vectorises. Its multipliers are
// Wellons's "lowbias32".
inline constexpr std::uint32_t column_step = 0x9e3779b9U;
inline constexpr std::uint32_t first_column_multiplier = 0x7feb352dU;
inline constexpr std::uint32_t second_column_multiplier = 0x846ca68bU;

// 24 random bits.
constexpr std::int32_t column_draw(std::uint64_t row_key, Count column) {
  std::uint32_t bits =
      static_cast<std::uint32_t>(row_key) + static_cast<std::uint32_t>(column) * column_step;
  bits = (bits ^ (bits >> 16U)) * first_column_multiplier;
  bits ^= static_cast<std::uint32_t>(row_key >> 32U);
  bits = (bits ^ (bits >> 15U)) * second_column_multiplier;
  return static_cast<std::int32_t>(bits >> 8U);
}

// The standard distributions differ between libraries, so a seed would not be portable with them.
class Random {
 public:
  explicit Random(std::uint64_t key) : state_(scramble(key)) {}

  std::uint64_t bits() { return scramble(state_ += golden_gamma); }
  void skip(Count draws) { state_ += static_cast<std::uint64_t>(draws) * golden_gamma; }
  Count below(Count bound) {
    return static_cast<Count>(bits() % static_cast<std::uint64_t>(bound));
  }
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1.0p-53; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class Id = Count>
  std::vector<Id> permutation(Count size) {
    std::vector<Id> order(size);
    for (Count i = 0; i < size; ++i) {
      order[i] = narrow<Id>(i);
      std::swap(order[i], order[below(i + 1)]);
    }
    return order;
  }

 private:
  std::uint64_t state_;
};

}  // namespace halognn
