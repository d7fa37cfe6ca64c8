// How a matrix stores its entries. Arithmetic is float32 in either case.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace halognn {

enum class Precision { fp32, mixed };

// In the order of the values above.
inline constexpr std::array precision_names{"fp32", "mixed"};

using Bf16 = std::uint16_t;  // The upper half of a float32.

constexpr std::int64_t entry_bytes(Precision precision) {
  return precision == Precision::fp32 ? 4 : 2;
}

inline constexpr std::int32_t infinite_magnitude = 0x7f800000;

// Magnitudes order as these bits do, and NaN is then the largest.
constexpr std::int32_t magnitude_of(float value) {
  return std::bit_cast<std::int32_t>(value) & 0x7fffffff;
}

// To the nearest, with ties to even.
constexpr Bf16 to_bf16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  // Rounding could carry a NaN's payload into its sign.
  const bool nan = magnitude_of(value) > infinite_magnitude;
  return static_cast<Bf16>((nan ? ~0U : bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U);
}

// The bits of a float32 that a matrix of that precision drops.
constexpr std::uint32_t dropped_bits(Precision precision) {
  return precision == Precision::fp32 ? 0 : 0xffffU;
}

// What such a matrix would hold of a value that arithmetic has made. It has no branch.
constexpr float as_stored(float value, std::uint32_t dropped) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return std::bit_cast<float>((bits + (dropped >> 1U) + (bits >> 16U & dropped & 1U)) & ~dropped);
}

constexpr float from_bf16(Bf16 half) { return std::bit_cast<float>(std::uint32_t{half} << 16U); }

}  // namespace halognn
