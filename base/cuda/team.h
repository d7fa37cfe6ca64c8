// Neighbouring threads of a warp that work on one row together. On a GPU each runs the whole body
// as its own lane. A simulator runs the body once, and visits the lanes wherever they differ.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "base/host_device.h"
#include "base/ids.h"

// Hints that only a GPU's compiler needs.
#ifdef __CUDA_ARCH__
#define HALOGNN_UNROLLED _Pragma("unroll 8")
#define HALOGNN_ASSUME(fact) __builtin_assume(fact)
#else
#define HALOGNN_UNROLLED
#define HALOGNN_ASSUME(fact) static_cast<void>(0)
#endif

namespace halognn::gpu {

inline constexpr int warp_lanes = 32;

// A variable of which each lane has its own.
template <class T>
class PerLane {
 public:
#ifdef __CUDA_ARCH__
  constexpr T& operator[](int /*lane*/) { return values_[0]; }

 private:
  std::array<T, 1> values_{};
#else
  constexpr T& operator[](int lane) { return values_[lane]; }

 private:
  std::array<T, warp_lanes> values_{};
#endif
};

class Team {
 public:
  // The size is a power of two, and `thread` is this lane's number in its block.
  constexpr Team(int size, int thread)
      : size_(size),
        lane_(thread & (size - 1)),
        members_(~0U >> (warp_lanes - size) << (thread % warp_lanes - lane_)) {}

  static Count size_for(Count cells) {
    return cells >= warp_lanes ? warp_lanes : std::bit_ceil(narrow<unsigned>(cells));
  }
  [[nodiscard]] constexpr int size() const { return size_; }

  template <class Visit>
  HALOGNN_HOST_DEVICE void each(Visit visit) const {
#ifdef __CUDA_ARCH__
    visit(lane_);
#else
    for (int lane = size_ - 1; lane >= 0; --lane) visit(lane);
#endif
  }

  // One lane does it, after all have done what comes before.
  template <class Work>
  HALOGNN_HOST_DEVICE void once(Work work) const {
#ifdef __CUDA_ARCH__
    __syncwarp(members_);
    if (lane_ != 0) return;
#endif
    work();
  }

  // Every lane gets that one's value.
  template <class T>
  HALOGNN_HOST_DEVICE T from(PerLane<T>& values, int lane) const {
    auto words = std::bit_cast<std::array<std::uint32_t, sizeof(T) / 4>>(values[lane]);
#ifdef __CUDA_ARCH__
    for (std::uint32_t& word : words) word = __shfl_sync(members_, word, lane, size_);
#endif
    return std::bit_cast<T>(words);
  }

  // Combines term(lane) over the lanes, in a fixed order. Every lane gets the same bits.
  template <class Term, class Combine>
  HALOGNN_HOST_DEVICE float fold(Term term, Combine combine) const {
    PerLane<float> terms;
    each([&](int lane) { terms[lane] = term(lane); });
    for (int gap = warp_lanes / 2; gap > 0; gap /= 2) {
      if (gap >= size_) continue;
#ifdef __CUDA_ARCH__
      terms[lane_] = combine(terms[lane_], __shfl_xor_sync(members_, terms[lane_], gap));
#else
      for (int lane = 0; lane < gap; ++lane) terms[lane] = combine(terms[lane], terms[lane + gap]);
#endif
    }
    return terms[0];
  }
  template <class Term>
  HALOGNN_HOST_DEVICE float sum(Term term) const {
    return fold(term, [](float left, float right) { return left + right; });
  }
  // The lanes share the terms from 0 to below `count`.
  template <class Term>
  HALOGNN_HOST_DEVICE float sum(Count count, Term term) const {
    return sum([&](int lane) {
      float part = 0;
      for (int at = lane; at < count; at += size_) part += term(at);
      return part;
    });
  }

 private:
  int size_;
  int lane_;
  [[maybe_unused]] unsigned members_;
};

}  // namespace halognn::gpu
