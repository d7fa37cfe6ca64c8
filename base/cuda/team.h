// Neighbouring threads of a warp that work on one row together. On a GPU each runs the whole body
// as its own lane. A simulator runs the body once, and visits the lanes wherever they differ.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>

#include "base/host_device.h"
#include "base/ids.h"

// Hints that only a GPU's compiler needs.
#ifdef __CUDA_ARCH__
#define HALOGNN_UNROLLED _Pragma("unroll 16")
#define HALOGNN_ASSUME(fact) __builtin_assume(fact)
#else
#define HALOGNN_UNROLLED
#define HALOGNN_ASSUME(fact) static_cast<void>(0)
#endif

namespace halognn::gpu {

inline constexpr int warp_lanes = 32;

// A variable of which each lane has its own.
template <class T, int lanes = warp_lanes>
class PerLane {
 public:
#ifdef __CUDA_ARCH__
  constexpr T& operator[](int /*lane*/) { return values_[0]; }

 private:
  std::array<T, 1> values_{};
#else
  constexpr T& operator[](int lane) { return values_[lane]; }

 private:
  std::array<T, lanes> values_{};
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

  // Combines each of the values in terms(lane) over the lanes, in a fixed order. Every lane gets
  // the same bits.
  template <class Terms, class Combine>
  HALOGNN_HOST_DEVICE auto fold_each(Terms terms, Combine combine) const {
    PerLane<decltype(terms(0))> all;
    each([&](int lane) { all[lane] = terms(lane); });
    for (int gap = warp_lanes / 2; gap > 0; gap /= 2) {
      if (gap >= size_) continue;
      for (std::size_t at = 0; at < all[0].size(); ++at) {
#ifdef __CUDA_ARCH__
        all[0][at] = combine(all[0][at], __shfl_xor_sync(members_, all[0][at], gap));
#else
        for (int lane = 0; lane < gap; ++lane)
          all[lane][at] = combine(all[lane][at], all[lane + gap][at]);
#endif
      }
    }
    return all[0];
  }
  template <class Term, class Combine>
  HALOGNN_HOST_DEVICE auto fold(Term term, Combine combine) const {
    return fold_each([&](int lane) { return std::array<decltype(term(0)), 1>{term(lane)}; },
                     combine)[0];
  }
  template <class Terms>
  HALOGNN_HOST_DEVICE auto sums(Terms terms) const {
    return fold_each(terms, std::plus());
  }
  template <class Term>
  HALOGNN_HOST_DEVICE auto sum(Term term) const {
    return fold(term, std::plus());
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
