#include "dense/cpu/tile_passes.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/cpu/tile_passes.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

// Dropout::keeps for the columns from `column` on, negated.
HWY_INLINE hn::Mask<Floats> dropped(std::uint64_t row_key, Count column, std::int32_t threshold) {
  const auto set = [](std::uint64_t value)
                       HWY_ATTR { return hn::Set(Words(), static_cast<std::uint32_t>(value)); };
  auto bits =
      hn::Add(set(row_key + column * column_step), hn::Mul(hn::Iota(Words(), 0), set(column_step)));
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), set(first_column_multiplier));
  bits = hn::Xor(bits, set(row_key >> 32U));
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<15>(bits)), set(second_column_multiplier));
  const auto draws = hn::BitCast(Ints(), hn::ShiftRight<8>(bits));
  return hn::RebindMask(Floats(), hn::Lt(draws, hn::Set(Ints(), threshold)));
}

template <class Entry>
void finish_rows(const SlabBlock& block, const Epilogue& padded, bool stream) {
  const Slab slab = block.slab;
  const std::span<const float> bias = padded.bias;
  const auto [relu, dropout] = padded.activation;
  const auto kept_scale = hn::Set(Floats(), dropout.kept_scale());
  const std::int32_t threshold = dropout.threshold();
  for (Count row = block.first_row; row < block.end_row; ++row) {
    const float* values = block.values + (row - block.first_row) * block.stride;
    const std::uint64_t key = dropout.active() ? dropout.row_key(padded.dataset_rows[row]) : 0;
    for (Count at = 0; at < slab.width; at += lanes) {
      Vector value = load(values + at);
      if (!bias.empty()) value = hn::Add(value, load(&bias[slab.first_column + at]));
      // Unlike Max, this keeps a NaN, so that a diverged run shows in its loss.
      if (relu) value = hn::IfThenZeroElse(hn::Lt(value, hn::Zero(Floats())), value);
      if (dropout.active()) {
        value = hn::IfThenZeroElse(dropped(key, slab.first_column + at, threshold),
                                   hn::Mul(value, kept_scale));
      }
      store(value, slab.row<Entry>(row) + at, stream);
    }
  }
  hwy::FlushStream();
}

template <class Entry>
void mask_rows(const SlabBlock& block, const Slab& activations, float scale) {
  const Slab slab = block.slab;
  const auto factor = hn::Set(Floats(), scale);
  for (Count row = block.first_row; row < block.end_row; ++row) {
    const float* values = block.values + (row - block.first_row) * block.stride;
    const Entry* gates = activations.row<Entry>(row);
    for (Count at = 0; at < slab.width; at += lanes) {
      const auto active = hn::Gt(load(gates + at), hn::Zero(Floats()));
      store(hn::IfThenElseZero(active, hn::Mul(load(values + at), factor)),
            slab.row<Entry>(row) + at);
    }
  }
}

template <class Entry>
void sum_rows(Slab slab, Count first_row, Count end_row, float* sums) {
  constexpr Count rows_at_once = 4;
  for (Count row = first_row; row < end_row; row += rows_at_once) {
    const Count rows = std::min(rows_at_once, end_row - row);
    for (Count at = 0; at < slab.width; at += lanes) {
      Vector total = load(slab.row<Entry>(row) + at);
      for (Count next = 1; next < rows; ++next)
        total = hn::Add(total, load(slab.row<Entry>(row + next) + at));
      store(hn::Add(total, load(sums + at)), sums + at);
    }
  }
}

template <class Entry>
void add_rows_to(const Slab& slab, Count first_row, Count end_row, float* values, Count stride) {
  for (Count row = first_row; row < end_row; ++row, values += stride) {
    for (Count at = 0; at < slab.width; at += lanes)
      store(hn::Add(load(values + at), load(slab.row<Entry>(row) + at)), values + at);
  }
}

void widen(const Bf16* from, Count size, float* to) {
  for (Count at = 0; at < size; at += lanes) store(load(from + at), to + at);
}

void finish_block(const SlabBlock& block, const Epilogue& padded, bool stream) {
  (block.slab.precision == Precision::fp32 ? finish_rows<float> : finish_rows<Bf16>)(block, padded,
                                                                                     stream);
}

void mask_block(const SlabBlock& block, const Slab& activations, float scale) {
  (block.slab.precision == Precision::fp32 ? mask_rows<float> : mask_rows<Bf16>)(block, activations,
                                                                                 scale);
}

void add_block(const Slab& slab, Count first_row, Count end_row, float* values, Count stride) {
  (slab.precision == Precision::fp32 ? add_rows_to<float>
                                     : add_rows_to<Bf16>)(slab, first_row, end_row, values, stride);
}

void sum_block(const Slab& slab, Count first_row, Count end_row, float* sums) {
  (slab.precision == Precision::fp32 ? sum_rows<float> : sum_rows<Bf16>)(slab, first_row, end_row,
                                                                         sums);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(widen);
HWY_EXPORT(finish_block);
HWY_EXPORT(mask_block);
HWY_EXPORT(add_block);
HWY_EXPORT(sum_block);

const float* as_floats(const Slab& slab, Count first_row, Count end_row, float* room) {
  if (slab.precision == Precision::fp32) return slab.row(first_row);
  HWY_DYNAMIC_DISPATCH(widen)(slab.row<Bf16>(first_row), (end_row - first_row) * slab.width, room);
  return room;
}

void store_finished(const SlabBlock& block, const Epilogue& padded, bool bypass_cache) {
  HWY_DYNAMIC_DISPATCH(finish_block)(block, padded, bypass_cache);
}

void store_masked(const SlabBlock& block, const Slab& activations, float scale) {
  HWY_DYNAMIC_DISPATCH(mask_block)(block, activations, scale);
}

void store_input_gradient(const LinearGradientJob& job, Count slab, Count first_row, Count end_row,
                          float* sums, Count stride) {
  if (job.addend.columns > 0)
    HWY_DYNAMIC_DISPATCH(add_block)(job.addend.slab(slab), first_row, end_row, sums, stride);
  const SlabBlock block{job.input_gradient.slab(slab), first_row, end_row, sums, stride};
  job.relu_scale != 0 ? store_masked(block, job.input.slab(slab), job.relu_scale)
                      : store_finished(block, {}, false);
}

void add_column_sums(const Slab& slab, Count first_row, Count end_row, float* sums) {
  HWY_DYNAMIC_DISPATCH(sum_block)(slab, first_row, end_row, sums);
}

}  // namespace halognn
#endif
