#include "dense/cpu/tile_passes.h"

#include <bit>
#include <utility>

#include "dense/cpu/packing.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/cpu/tile_passes.cpp"
#include <hwy/foreach_target.h>

#include "base/lanes-inl.h"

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

// Calls put(row, column within the slab, values) for each vector, and end_row(row) after each row.
template <class Put, class EndRow>
HWY_INLINE void finish_each(const SlabBlock block, const Epilogue& padded, Put put,
                            EndRow end_row) {
  const float* bias = padded.bias.empty() ? nullptr : &padded.bias[block.slab.first_column];
  const GlobalId* dataset_rows = padded.dataset_rows.data();
  const auto [relu, dropout] = padded.activation;
  const bool drops = dropout.active();
  const auto kept_scale = hn::Set(Floats(), dropout.kept_scale());
  const std::int32_t threshold = dropout.threshold();
  const float* values = block.values;
  for (Count row = block.first_row; row < block.end_row; ++row, values += block.stride) {
    const std::uint64_t key = drops ? dropout.row_key(dataset_rows[row]) : 0;
#pragma GCC unroll 4
    for (Count at = 0; at < slab_columns; at += lanes) {
      if (at == block.slab.width) break;
      Vector value = load(values + at);
      if (bias != nullptr) value = hn::Add(value, load(bias + at));
      // Unlike Max, this keeps a NaN, so that a diverged run shows in its loss.
      if (relu) value = hn::IfThenZeroElse(hn::Lt(value, hn::Zero(Floats())), value);
      if (drops) {
        value = hn::IfThenZeroElse(dropped(key, block.slab.first_column + at, threshold),
                                   hn::Mul(value, kept_scale));
      }
      put(row, at, value);
    }
    end_row(row);
  }
}

template <class Entry>
void finish_rows(const SlabBlock& block, const Epilogue& padded, bool stream) {
  const Slab slab = block.slab;
  finish_each(
      block, padded,
      [=](Count row, Count at, Vector value)
          HWY_ATTR { store(value, slab.row<Entry>(row) + at, stream); },
      [](Count /*row*/) {});
  hwy::FlushStream();
}

// Returns the number of values.
Count finish_and_pack(const SlabBlock& block, const Epilogue& padded, Count columns,
                      NonZeros* masks, float* values) {
  const NonZeros allowed = ~NonZeros{0} >> (slab_columns - columns);
  float* next = values;
  NonZeros mask = 0;
  finish_each(
      block, padded,
      [&](Count /*row*/, Count at, Vector value) HWY_ATTR {
        const NonZeros bits = non_zero_bits(value) & allowed >> at;
        hn::StoreU(compressed(value, bits), Floats(), next);
        next += std::popcount(bits);
        mask |= bits << at;
      },
      [&](Count /*row*/) { *masks++ = std::exchange(mask, 0); });
  return next - values;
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

void sum_block(Panel panel, Count rows, float* sums) {
  constexpr Count rows_at_once = 4;
  for (Count first = 0; first < rows; first += rows_at_once) {
    const float* row = panel.data + first * panel.width;
    for (Count at = 0; at < panel.width; at += lanes) {
      Vector total = load(row + at);
      for (Count next = 1; next < std::min(rows_at_once, rows - first); ++next)
        total = hn::Add(total, load(row + next * panel.width + at));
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

void shorten(const Slab& slab, TileRange range, Bf16* rows, Count stride) {
  for (Count row = range.first; row < range.end; ++row, rows += stride) {
    for (Count at = 0; at < slab.width; at += lanes) {
      slab.precision == Precision::fp32
          ? store(load(slab.row(row) + at), rows + at)
          : hn::Store(hn::Load(Halves(), slab.row<Bf16>(row) + at), Halves(), rows + at);
    }
  }
}

void scale_values(const float* from, float scale, std::span<float> to, bool accumulate) {
  const Vector factor = hn::Set(Floats(), scale);
  for (Count at = 0; at < std::ssize(to); at += lanes) {
    float* place = to.data() + at;
    store(hn::MulAdd(load(from + at), factor, accumulate ? load(place) : hn::Zero(Floats())),
          place);
  }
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

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(widen);
HWY_EXPORT(shorten);
HWY_EXPORT(scale_values);
HWY_EXPORT(finish_block);
HWY_EXPORT(finish_and_pack);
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

void store_tile(const SlabMatrix& output, Count slab, TileRange range, const float* rows,
                const Epilogue& padded, bool bypass_cache) {
  const Count width = output.width_of(slab);
  if (!output.packed)
    return store_finished({output.slab(slab), range.first, range.end, rows, width}, padded,
                          bypass_cache);
  TileValues values;
  const PackedMatrix packed(output);
  const Count size = HWY_DYNAMIC_DISPATCH(finish_and_pack)(
      {{nullptr, slab * slab_columns, width}, range.first, range.end, rows, width}, padded,
      output.columns_in(slab), packed.masks(slab, range).data(), values.data());
  packed.store(slab, range, values, size);
}

void store_output(const LinearJob& job, const Epilogue& padded, Count slab, TileRange range,
                  float* sums) {
  if (job.addend.columns > 0)
    add_slab_rows(job.addend.slab(slab), range, sums, job.addend.width_of(slab));
  store_tile(job.output, job.first_column / slab_columns + slab, range, sums, padded,
             job.output.outgrows_cache());
}

void store_masked(const SlabBlock& block, const Slab& activations, float scale) {
  HWY_DYNAMIC_DISPATCH(mask_block)(block, activations, scale);
}

void store_input_gradient(const LinearGradientJob& job, Count slab, Count first_row, Count end_row,
                          float* sums, Count stride) {
  if (job.addend.columns > 0)
    add_slab_rows(job.addend.slab(slab), {first_row, end_row}, sums, stride);
  const SlabBlock block{job.input_gradient.slab(slab), first_row, end_row, sums, stride};
  job.relu_scale != 0 ? store_masked(block, job.input.slab(slab), job.relu_scale)
                      : store_finished(block, {}, false);
}

void store_packed_gradient(const LinearGradientJob& job, Count slab, TileRange range,
                           const TileValues& sums) {
  const PackedMatrix packed(job.input_gradient);
  if (!job.accumulate) packed.copy_pattern(PackedMatrix(job.input), slab, range);
  // A tile has room up to the end of its last line.
  HWY_DYNAMIC_DISPATCH(scale_values)
  (sums.data(), job.relu_scale, packed.values(slab, range), job.accumulate);
}

void copy_as_short(const SlabMatrix& matrix, Count slab, TileRange range, Bf16* rows,
                   Count stride) {
  if (!matrix.packed) return HWY_DYNAMIC_DISPATCH(shorten)(matrix.slab(slab), range, rows, stride);
  TileValues unpacked;
  const PackedMatrix packed(matrix);
  const Count width = matrix.width_of(slab);
  unpack_rows(packed.masks(slab, range), packed.values(slab, range).data(), unpacked.data(), width);
  HWY_DYNAMIC_DISPATCH(shorten)({unpacked.data(), 0, width}, {0, range.rows()}, rows, stride);
}

void add_slab_rows(const Slab& slab, TileRange range, float* values, Count stride) {
  HWY_DYNAMIC_DISPATCH(add_block)(slab, range.first, range.end, values, stride);
}

void add_column_sums(Panel panel, Count rows, float* sums) {
  HWY_DYNAMIC_DISPATCH(sum_block)(panel, rows, sums);
}

}  // namespace halognn
#endif
