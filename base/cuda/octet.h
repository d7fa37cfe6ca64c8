// The eight entries of a row that one GPU thread holds, in memory's forms and as float32.
#pragma once

#include <array>
#include <cmath>

#include "base/host_device.h"
#include "base/ids.h"
#include "base/precision.h"

namespace halognn::gpu {

// One instruction moves these.
template <class T>
struct alignas(16) Four : std::array<T, 4> {};

using Words = Four<std::uint32_t>;

// The eight columns that one thread takes, in two runs of four. Some may lie past the last.
struct Octet {
  static constexpr int size = 8;

  int first;
  int second;

  [[nodiscard]] constexpr int operator[](int at) const {
    return at < 4 ? first + at : second + at - 4;
  }
};

using Entries = std::array<float, Octet::size>;

// How a view's octets move: an entry at a time, or 16 bytes at a time in one of the precisions.
enum class Form { entries, floats, shorts };

// An octet as it was fetched. A kernel fetches several before it decodes any, so that they travel
// together.
struct Fetched {
  Words first;
  Words second;
};

template <Form form>
constexpr Entries decoded(const Fetched& words) {
  Entries entries{};
  for (std::size_t at = 0; at < 4; ++at) {
    if constexpr (form == Form::shorts) {
      entries[2 * at] = std::bit_cast<float>(words.first[at] << 16U);
      entries[2 * at + 1] = std::bit_cast<float>(words.first[at] & 0xffff0000U);
    } else {
      entries[at] = std::bit_cast<float>(words.first[at]);
      entries[at + 4] = std::bit_cast<float>(words.second[at]);
    }
  }
  return entries;
}

HALOGNN_HOST_DEVICE inline std::uint32_t bf16_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
  std::uint32_t pair = 0;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return std::uint32_t{to_bf16(high)} << 16U | to_bf16(low);
#endif
}

// To the nearest value that has 10 bits of fraction.
HALOGNN_HOST_DEVICE inline std::uint32_t to_tf32(std::uint32_t bits) {
#if __CUDA_ARCH__ >= 800
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(std::bit_cast<float>(bits)));
  return bits;
#else
  return std::isfinite(std::bit_cast<float>(bits)) ? (bits + 0x1000U) & ~0x1fffU : bits;
#endif
}

HALOGNN_HOST_DEVICE inline void add_to(Entries& sums, const Entries& terms, float factor = 1) {
  for (int at = 0; at < Octet::size; ++at) sums[at] = std::fma(factor, terms[at], sums[at]);
}
HALOGNN_HOST_DEVICE inline Entries scaled(Entries entries, float factor) {
  for (float& entry : entries) entry *= factor;
  return entries;
}
HALOGNN_HOST_DEVICE inline Entries product_of(Entries left, const Entries& right) {
  for (int at = 0; at < Octet::size; ++at) left[at] *= right[at];
  return left;
}
HALOGNN_HOST_DEVICE inline float dot(const Entries& left, const Entries& right) {
  float sum = 0;
  for (int at = 0; at < Octet::size; ++at) sum = std::fma(left[at], right[at], sum);
  return sum;
}

}  // namespace halognn::gpu
