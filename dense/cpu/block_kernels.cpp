#include "dense/cpu/block_kernels.h"

#include <array>
#include <bit>
#include <utility>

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

// Each of these three finds the entries of a block's items, in order.
class StridedEntries {
 public:
  explicit StridedEntries(const Block& block)
      : item_(block.values), item_step_(block.item_step), depth_step_(block.depth_step) {}
  [[nodiscard]] HWY_INLINE float take(Count bit) const { return item_[bit * depth_step_]; }
  HWY_INLINE void end_item() { item_ += item_step_; }

 private:
  const float* item_;
  Count item_step_;
  Count depth_step_;
};

class PackedRows {
 public:
  explicit PackedRows(const Block& block) : next_(block.values) {}
  HWY_INLINE float take(Count /*bit*/) { return *next_++; }
  HWY_INLINE void end_item() {}

 private:
  const float* next_;
};

class PackedColumns {
 public:
  using Cursors = std::array<const float*, slab_columns>;

  PackedColumns(const Block& block, Cursors& room) : next_(room.data()) {
    const float* values = block.values;
    for (Count row = 0; row < block.depth; ++row)
      next_[row] = std::exchange(values, values + std::popcount(block.packed_masks[row]));
  }
  HWY_INLINE float take(Count bit) { return *next_[bit]++; }
  HWY_INLINE void end_item() {}

 private:
  const float** next_;
};

template <Count width, class Entries>
HWY_NOINLINE void weigh_non_zeros(const Block& block, Entries entries, const float* panel,
                                  float* sums, bool accumulate, Upcoming upcoming) {
  constexpr Count vectors = width / lanes;
  // With few vectors to a row, one set of sums would wait on the latency of its own additions.
  constexpr Count chains = vectors <= 4 ? 2 : 1;
  Prefetcher prefetcher(upcoming, block.items);
  for (NonZeros mask : std::span(block.masks, block.items)) {
    prefetcher.step();
    const bool changes = mask != 0 || !accumulate;
    std::array<Vector, chains * vectors> totals{};
#pragma GCC unroll 16
    for (Count at = 0; at < chains * vectors; ++at) totals[at] = hn::Zero(Floats());
    while (mask != 0) {
#pragma GCC unroll 2
      for (Count chain = 0; chain < chains; ++chain) {
        if (mask == 0) break;
        const Count bit = __builtin_ctzll(mask);
        const float* row = opaque(panel + bit * width);
        const Vector weight = hn::Set(Floats(), entries.take(bit));
#pragma GCC unroll 16
        for (Count at = 0; at < vectors; ++at) {
          Vector& total = totals[chain * vectors + at];
          total = hn::MulAdd(load(row + at * lanes), weight, total);
        }
        mask &= mask - 1;
      }
    }
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) {
      if (!changes) break;
      float* place = sums + at * lanes;
      if constexpr (chains == 2) totals[at] = hn::Add(totals[at], totals[vectors + at]);
      store(accumulate ? hn::Add(totals[at], load(place)) : totals[at], place);
    }
    entries.end_item();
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
  // AVX-512 and NEON have 32 registers, and the others 16.
  constexpr bool is_roomy = HWY_TARGET <= HWY_AVX3 || HWY_TARGET == HWY_NEON;
  constexpr Count vectors = is_roomy ? std::min<Count>(width / lanes, 4) : 2;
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

// Adds the sum of each of four vectors' lanes to four dots. That shares the shuffles among them.
HWY_INLINE void add_lane_sums(const float* parts, float* dots) {
#if HWY_TARGET == HWY_SCALAR
  for (Count at = 0; at < 4; ++at) dots[at] += parts[at];
#else
  const hn::Repartition<std::uint64_t, Floats> pairs;
  const auto folded = [&](Vector left, Vector right) HWY_ATTR {
    return hn::BitCast(pairs, hn::Add(hn::InterleaveLower(Floats(), left, right),
                                      hn::InterleaveUpper(Floats(), left, right)));
  };
  const auto first = folded(load(parts), load(parts + lanes));
  const auto last = folded(load(parts + 2 * lanes), load(parts + 3 * lanes));
  alignas(64) std::array<float, lanes> blocks;
  store(hn::Add(hn::BitCast(Floats(), hn::InterleaveLower(pairs, first, last)),
                hn::BitCast(Floats(), hn::InterleaveUpper(pairs, first, last))),
        blocks.data());
  const hn::Full128<float> four;
  auto total = hn::LoadU(four, dots);
#pragma GCC unroll 4
  for (Count at = 0; at < lanes; at += 4) total = hn::Add(total, hn::Load(four, &blocks[at]));
  hn::StoreU(total, four, dots);
#endif
}

// Keeps the lanes of dot products apart until a batch of them can be added up together.
class PendingDots {
 public:
  static constexpr Count batch = 32;
  // On Arm, GCC cannot compile an array of vectors that is left uninitialised.
  using Room = std::array<float, (batch + slab_columns + 3) * lanes>;

  PendingDots(Room& room, float* dots) : first_(room.data()), dots_(dots) {}

  HWY_INLINE void add(Vector parts) { store(parts, std::exchange(next_, next_ + lanes)); }
  HWY_INLINE void end_row() {
    if (next_ - first_ >= batch * lanes) finish();
  }
  HWY_INLINE void finish() {
    for (Count at = 0; at < 3; ++at) store(hn::Zero(Floats()), next_ + at * lanes);
    const Count size = (std::exchange(next_, first_) - first_) / lanes;
    for (Count at = 0; at < size; at += 4) add_lane_sums(first_ + at * lanes, dots_ + at);
    dots_ += size;
  }

 private:
  float* first_;
  float* next_ = first_;
  float* dots_;
};

template <Count width>
void dot_block(std::span<const NonZeros> masks, const float* row, const float* weights, float* dots,
               Upcoming upcoming) {
  constexpr Count vectors = width / lanes;
  constexpr Count chains = vectors > 4 ? 2 : 1;
  alignas(64) PendingDots::Room room;
  PendingDots pending(room, dots);
  Prefetcher prefetcher(upcoming, std::ssize(masks));
  for (NonZeros mask : masks) {
    prefetcher.step();
    std::array<Vector, vectors> held{};
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) held[at] = load(row + at * lanes);
    for (; mask != 0; mask &= mask - 1) {
      const float* factors = opaque(weights + __builtin_ctzll(mask) * width);
      std::array<Vector, chains> totals{};
#pragma GCC unroll 16
      for (Count at = 0; at < vectors; ++at) {
        const Vector factor = load(factors + at * lanes);
        Vector& total = totals[at % chains];
        total = at < chains ? hn::Mul(held[at], factor) : hn::MulAdd(held[at], factor, total);
      }
      pending.add(chains == 1 ? totals.front() : hn::Add(totals.front(), totals.back()));
    }
    pending.end_row();
    row += width;
  }
  pending.finish();
}

Count lane_count() { return lanes; }

template <Count width>
void weigh_block(const Block& block, const float* panel, float* sums, bool accumulate,
                 Upcoming upcoming) {
  if (block.masks == nullptr)
    return weigh_all_entries<width>(block, panel, sums, accumulate, upcoming);
  const auto weigh = [&](auto entries) HWY_ATTR {
    weigh_non_zeros<width>(block, entries, panel, sums, accumulate, upcoming);
  };
  if (block.packed_masks == nullptr) return weigh(StridedEntries(block));
  if (block.packed_masks == block.masks) return weigh(PackedRows(block));
  PackedColumns::Cursors room;
  weigh(PackedColumns(block, room));
}

void sums_of_any_width(const Block& block, Panel panel, float* sums, bool accumulate,
                       Upcoming upcoming) {
  constexpr std::array by_width{weigh_block<16>, weigh_block<32>, weigh_block<48>, weigh_block<64>};
  by_width[panel.width / line_columns - 1](block, panel.data, sums, accumulate, upcoming);
}

void dots_of_any_width(std::span<const NonZeros> masks, Panel rows, const float* weights,
                       float* dots, Upcoming upcoming) {
  constexpr std::array by_width{dot_block<16>, dot_block<32>, dot_block<48>, dot_block<64>};
  by_width[rows.width / line_columns - 1](masks, rows.data, weights, dots, upcoming);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(sums_of_any_width);
HWY_EXPORT(dots_of_any_width);
HWY_EXPORT(lane_count);

Count vector_lanes() { return HWY_DYNAMIC_DISPATCH(lane_count)(); }

void add_weighted_rows(const Block& block, Panel panel, float* sums, bool accumulate,
                       Upcoming upcoming) {
  HWY_DYNAMIC_DISPATCH(sums_of_any_width)(block, panel, sums, accumulate, upcoming);
}

void add_sampled_dots(std::span<const NonZeros> masks, Panel rows, const float* weights,
                      float* dots, Upcoming upcoming) {
  HWY_DYNAMIC_DISPATCH(dots_of_any_width)(masks, rows, weights, dots, upcoming);
}

}  // namespace halognn
#endif
