#include "dense/cpu/block_kernels.h"

#include <array>

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/cpu/block_kernels.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

// Spreads the fetching of some memory over the steps of a loop.
class Prefetcher {
 public:
  Prefetcher(Upcoming upcoming, Count steps)
      : next_(upcoming.data()),
        left_(std::ssize(upcoming)),
        step_bytes_(round_up(divide_up(left_, std::max<Count>(steps, 1)), line_bytes)) {}

  HWY_INLINE void step() {
    const Count bytes = std::min(step_bytes_, left_);
    for (Count at = 0; at < bytes; at += line_bytes) __builtin_prefetch(next_ + at, 0, 2);
    next_ += bytes;
    left_ -= bytes;
  }

 private:
  static constexpr Count line_bytes = 64;

  const std::byte* next_;
  Count left_;
  Count step_bytes_;
};

template <Count width>
void mask_rows(const float* row, std::span<NonZeros> masks) {
  for (NonZeros& mask : masks) {
    NonZeros found = 0;
#pragma GCC unroll 16
    for (Count at = 0; at < width; at += lanes) {
      std::array<std::uint8_t, 8> bytes{};
      hn::StoreMaskBits(Floats(), hn::Not(hn::Eq(load(row + at), hn::Zero(Floats()))),
                        bytes.data());
      found |= (NonZeros{bytes[0]} | NonZeros{bytes[1]} << 8U) << at;
    }
    mask = found;
    row += width;
  }
}

template <Count width>
void weigh_non_zeros(const Block& block, const float* panel, float* sums, bool accumulate,
                     Upcoming upcoming) {
  constexpr Count vectors = width / lanes;
  const Count depth_step = block.depth_step;
  const Count item_step = block.item_step;
  const float* values = block.values;
  Prefetcher prefetcher(upcoming, block.items);
  for (NonZeros mask : std::span(block.masks, block.items)) {
    prefetcher.step();
    std::array<Vector, vectors> totals{};
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) totals[at] = hn::Zero(Floats());
    for (; mask != 0; mask &= mask - 1) {
      const Count bit = __builtin_ctzll(mask);
      const Vector weight = hn::Set(Floats(), values[bit * depth_step]);
      const float* row = panel + bit * width;
#pragma GCC unroll 16
      for (Count at = 0; at < vectors; ++at)
        totals[at] = hn::MulAdd(load(row + at * lanes), weight, totals[at]);
    }
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) {
      float* place = sums + at * lanes;
      store(accumulate ? hn::Add(totals[at], load(place)) : totals[at], place);
    }
    values += item_step;
    sums += width;
  }
}

// The sums of `items` items and `vectors` vectors of columns, all held in registers.
template <Count width, Count items, Count vectors>
HWY_INLINE void weigh_patch(const Block& block, const float* values, const float* panel,
                            float* sums, bool accumulate) {
  const Count item_step = block.item_step;
  const Count depth_step = block.depth_step;
  std::array<Vector, items * vectors> totals{};
#pragma GCC unroll 24
  for (Count at = 0; at < items * vectors; ++at) totals[at] = hn::Zero(Floats());
  for (const float* end = panel + block.depth * width; panel != end;
       panel += width, values += depth_step) {
#pragma GCC unroll 24
    for (Count at = 0; at < items * vectors; ++at) {
      totals[at] = hn::MulAdd(load(panel + at % vectors * lanes),
                              hn::Set(Floats(), values[at / vectors * item_step]), totals[at]);
    }
  }
#pragma GCC unroll 24
  for (Count at = 0; at < items * vectors; ++at) {
    float* place = sums + at / vectors * width + at % vectors * lanes;
    store(accumulate ? hn::Add(totals[at], load(place)) : totals[at], place);
  }
}

template <Count width>
void weigh_all_entries(const Block& block, const float* panel, float* sums, bool accumulate,
                       Upcoming upcoming) {
  // AVX-512 has twice the registers.
  constexpr Count vectors = lanes == line_columns ? width / lanes : 2;
  constexpr Count items = vectors == 1 ? 8 : 6;
  Prefetcher prefetcher(upcoming, block.items / items * (width / lanes / vectors));
  Count item = 0;
  const auto in_groups_of = [&]<Count size>() HWY_ATTR {
    for (; item + size <= block.items; item += size) {
      for (Count column = 0; column < width; column += vectors * lanes) {
        prefetcher.step();
        weigh_patch<width, size, vectors>(block, block.values + item * block.item_step,
                                          panel + column, sums + item * width + column, accumulate);
      }
    }
  };
  in_groups_of.template operator()<items>();
  in_groups_of.template operator()<2>();
  in_groups_of.template operator()<1>();
}

template <Count width>
void dot_rows(std::span<const NonZeros> masks, const float* left, const float* right, float* dots,
              Count dots_step, Upcoming upcoming) {
  constexpr Count vectors = width / lanes;
  Prefetcher prefetcher(upcoming, std::ssize(masks));
  for (NonZeros mask : masks) {
    prefetcher.step();
    std::array<Vector, vectors> held{};
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) held[at] = load(left + at * lanes);
    for (; mask != 0; mask &= mask - 1) {
      const Count bit = __builtin_ctzll(mask);
      const float* row = right + bit * width;
      Vector total = hn::Mul(held[0], load(row));
#pragma GCC unroll 16
      for (Count at = 1; at < vectors; ++at)
        total = hn::MulAdd(held[at], load(row + at * lanes), total);
      dots[bit] += hn::GetLane(hn::SumOfLanes(Floats(), total));
    }
    left += width;
    dots += dots_step;
  }
}

Count lane_count() { return lanes; }

void masks_of_any_width(Panel rows, std::span<NonZeros> masks) {
  constexpr std::array by_width{mask_rows<16>, mask_rows<32>, mask_rows<48>, mask_rows<64>};
  by_width[rows.width / line_columns - 1](rows.data, masks);
}

void sums_of_any_width(const Block& block, Panel panel, float* sums, bool accumulate,
                       Upcoming upcoming) {
  constexpr std::array sparse{weigh_non_zeros<16>, weigh_non_zeros<32>, weigh_non_zeros<48>,
                              weigh_non_zeros<64>};
  constexpr std::array dense{weigh_all_entries<16>, weigh_all_entries<32>, weigh_all_entries<48>,
                             weigh_all_entries<64>};
  (block.masks != nullptr ? sparse : dense)[panel.width / line_columns - 1](block, panel.data, sums,
                                                                            accumulate, upcoming);
}

void dots_of_any_width(std::span<const NonZeros> masks, const float* left, Panel right, float* dots,
                       Count dots_step, Upcoming upcoming) {
  constexpr std::array by_width{dot_rows<16>, dot_rows<32>, dot_rows<48>, dot_rows<64>};
  by_width[right.width / line_columns - 1](masks, left, right.data, dots, dots_step, upcoming);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(masks_of_any_width);
HWY_EXPORT(sums_of_any_width);
HWY_EXPORT(dots_of_any_width);
HWY_EXPORT(lane_count);

bool has_eight_lanes() { return HWY_DYNAMIC_DISPATCH(lane_count)() == 8; }

void find_non_zeros(Panel rows, std::span<NonZeros> masks) {
  HWY_DYNAMIC_DISPATCH(masks_of_any_width)(rows, masks);
}

void add_weighted_rows(const Block& block, Panel panel, float* sums, bool accumulate,
                       Upcoming upcoming) {
  HWY_DYNAMIC_DISPATCH(sums_of_any_width)(block, panel, sums, accumulate, upcoming);
}

void add_sampled_dots(std::span<const NonZeros> masks, const float* left, Panel right, float* dots,
                      Count dots_step, Upcoming upcoming) {
  HWY_DYNAMIC_DISPATCH(dots_of_any_width)(masks, left, right, dots, dots_step, upcoming);
}

}  // namespace halognn
#endif
