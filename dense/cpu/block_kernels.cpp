#include "dense/cpu/block_kernels.h"

#include <array>

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/cpu/block_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, line_columns>;
using Vector = hn::Vec<Floats>;
constexpr Count lanes = hn::MaxLanes(Floats());

template <Count width>
void mask_rows(const float* row, std::span<NonZeros> masks) {
  for (NonZeros& mask : masks) {
    NonZeros found = 0;
#pragma GCC unroll 16
    for (Count at = 0; at < width; at += lanes) {
      std::array<std::uint8_t, 8> bytes{};
      hn::StoreMaskBits(Floats(), hn::Not(hn::Eq(hn::Load(Floats(), row + at), hn::Zero(Floats()))),
                        bytes.data());
      found |= (NonZeros{bytes[0]} | NonZeros{bytes[1]} << 8U) << at;
    }
    mask = found;
    row += width;
  }
}

template <Count width>
void weigh_rows(const SparseBlock& block, const float* panel, float* sums, bool accumulate) {
  constexpr Count vectors = width / lanes;
  const Count bit_step = block.bit_step;
  const Count item_step = block.item_step;
  const float* values = block.values;
  for (NonZeros mask : block.masks) {
    std::array<Vector, vectors> totals;
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) totals[at] = hn::Zero(Floats());
    for (; mask != 0; mask &= mask - 1) {
      const Count bit = __builtin_ctzll(mask);
      const Vector weight = hn::Set(Floats(), values[bit * bit_step]);
      const float* row = panel + bit * width;
#pragma GCC unroll 16
      for (Count at = 0; at < vectors; ++at)
        totals[at] = hn::MulAdd(hn::Load(Floats(), row + at * lanes), weight, totals[at]);
    }
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) {
      float* place = sums + at * lanes;
      hn::Store(accumulate ? hn::Add(totals[at], hn::Load(Floats(), place)) : totals[at], Floats(),
                place);
    }
    values += item_step;
    sums += width;
  }
}

template <Count width>
void dot_rows(std::span<const NonZeros> masks, const float* left, const float* right, float* dots) {
  constexpr Count vectors = width / lanes;
  for (NonZeros mask : masks) {
    std::array<Vector, vectors> held;
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) held[at] = hn::Load(Floats(), left + at * lanes);
    for (; mask != 0; mask &= mask - 1) {
      const Count bit = __builtin_ctzll(mask);
      const float* row = right + bit * width;
      Vector total = hn::Mul(held[0], hn::Load(Floats(), row));
#pragma GCC unroll 16
      for (Count at = 1; at < vectors; ++at)
        total = hn::MulAdd(held[at], hn::Load(Floats(), row + at * lanes), total);
      dots[bit] += hn::GetLane(hn::SumOfLanes(Floats(), total));
    }
    left += width;
    dots += slab_columns;
  }
}

void masks_of_any_width(Panel rows, std::span<NonZeros> masks) {
  constexpr std::array by_width{mask_rows<16>, mask_rows<32>, mask_rows<48>, mask_rows<64>};
  by_width[rows.width / line_columns - 1](rows.data, masks);
}

void sums_of_any_width(const SparseBlock& block, Panel panel, float* sums, bool accumulate) {
  constexpr std::array by_width{weigh_rows<16>, weigh_rows<32>, weigh_rows<48>, weigh_rows<64>};
  by_width[panel.width / line_columns - 1](block, panel.data, sums, accumulate);
}

void dots_of_any_width(std::span<const NonZeros> masks, const float* left, Panel right,
                       float* dots) {
  constexpr std::array by_width{dot_rows<16>, dot_rows<32>, dot_rows<48>, dot_rows<64>};
  by_width[right.width / line_columns - 1](masks, left, right.data, dots);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(masks_of_any_width);
HWY_EXPORT(sums_of_any_width);
HWY_EXPORT(dots_of_any_width);

void find_non_zeros(Panel rows, std::span<NonZeros> masks) {
  HWY_DYNAMIC_DISPATCH(masks_of_any_width)(rows, masks);
}

void add_weighted_rows(const SparseBlock& block, Panel panel, float* sums, bool accumulate) {
  HWY_DYNAMIC_DISPATCH(sums_of_any_width)(block, panel, sums, accumulate);
}

void add_sampled_dots(std::span<const NonZeros> masks, const float* left, Panel right,
                      float* dots) {
  HWY_DYNAMIC_DISPATCH(dots_of_any_width)(masks, left, right, dots);
}

}  // namespace halognn
#endif
