// Integer types for vertices, edges and parts, and the checked conversion between them.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace halognn {

using Count = std::int64_t;      // Sizes and offsets, of edges too.
using GlobalId = std::int64_t;   // A row of the dataset.
using PackedId = std::uint32_t;  // The same, as the edges of a whole graph hold it.
using LocalId = std::int32_t;    // A row of one shard.
using PartId = std::uint16_t;    // A shard, and the rank that trains on it.

// One value of a PackedId stays free to mean none.
inline constexpr Count max_nodes = UINT32_MAX;

// This is a function of its own, so that the check in narrow() is small enough to be inlined.
template <class From>
[[noreturn, gnu::noinline]] void reject_narrowing(From value, std::size_t bytes) {
  throw std::overflow_error(std::to_string(value) + " does not fit in " +
                            std::to_string(bytes * 8) + " bits");
}

template <class To, class From>
constexpr To narrow(From value) {
  if (!std::in_range<To>(value)) reject_narrowing(value, sizeof(To));
  return static_cast<To>(value);
}

constexpr Count divide_up(Count value, Count divisor) { return (value + divisor - 1) / divisor; }

constexpr Count round_up(Count value, Count multiple) {
  return divide_up(value, multiple) * multiple;
}

// Zero for an empty whole, so that reports on empty graphs hold numbers.
constexpr double ratio(Count part, Count whole) {
  return whole == 0 ? 0.0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace halognn
