#include "dense/cpu/elementwise.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/cpu/elementwise.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, line_columns>;
using Bits = hn::RebindToUnsigned<Floats>;
using Ints = hn::RebindToSigned<Floats>;
constexpr Count lanes = hn::MaxLanes(Floats());

// Dropout::keeps for the columns from `column` on, negated.
HWY_INLINE hn::Mask<Floats> dropped(std::uint64_t row_key, Count column, std::int32_t threshold) {
  const auto set = [](std::uint64_t value)
                       HWY_ATTR { return hn::Set(Bits(), static_cast<std::uint32_t>(value)); };
  auto bits =
      hn::Add(set(row_key + column * column_step), hn::Mul(hn::Iota(Bits(), 0), set(column_step)));
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), set(first_column_multiplier));
  bits = hn::Xor(bits, set(row_key >> 32U));
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<15>(bits)), set(second_column_multiplier));
  const auto draws = hn::BitCast(Ints(), hn::ShiftRight<8>(bits));
  return hn::RebindMask(Floats(), hn::Lt(draws, hn::Set(Ints(), threshold)));
}

void finish_block(const SlabBlock& block, const Epilogue& padded) {
  const Slab slab = block.slab;
  const float* bias = padded.bias.data() + slab.first_column;
  const auto [relu, dropout] = padded.activation;
  const auto kept_scale = hn::Set(Floats(), dropout.kept_scale());
  const std::int32_t threshold = dropout.threshold();
  for (Count row = block.first_row; row < block.end_row; ++row) {
    const float* values = block.values + (row - block.first_row) * block.stride;
    const std::uint64_t key = dropout.active() ? dropout.row_key(padded.dataset_rows[row]) : 0;
    for (Count at = 0; at < slab.width; at += lanes) {
      auto value = hn::Add(hn::LoadU(Floats(), values + at), hn::LoadU(Floats(), bias + at));
      // Unlike Max, this keeps a NaN, so that a diverged run shows in its loss.
      if (relu) value = hn::IfThenZeroElse(hn::Lt(value, hn::Zero(Floats())), value);
      if (dropout.active()) {
        value = hn::IfThenZeroElse(dropped(key, slab.first_column + at, threshold),
                                   hn::Mul(value, kept_scale));
      }
      hn::Store(value, Floats(), slab.row(row) + at);
    }
  }
}

void mask_block(const SlabBlock& block, const Slab& activations, float scale) {
  const Slab slab = block.slab;
  const auto factor = hn::Set(Floats(), scale);
  for (Count row = block.first_row; row < block.end_row; ++row) {
    const float* values = block.values + (row - block.first_row) * block.stride;
    const float* gates = activations.row(row);
    for (Count at = 0; at < slab.width; at += lanes) {
      const auto active = hn::Gt(hn::Load(Floats(), gates + at), hn::Zero(Floats()));
      hn::Store(hn::IfThenElseZero(active, hn::Mul(hn::LoadU(Floats(), values + at), factor)),
                Floats(), slab.row(row) + at);
    }
  }
}

void sum_block(const SlabBlock& block, float* sums) {
  for (Count row = block.first_row; row < block.end_row; ++row) {
    const float* values = block.values + (row - block.first_row) * block.stride;
    for (Count at = 0; at < block.slab.width; at += lanes) {
      hn::StoreU(hn::Add(hn::LoadU(Floats(), sums + at), hn::LoadU(Floats(), values + at)),
                 Floats(), sums + at);
    }
  }
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(finish_block);
HWY_EXPORT(mask_block);
HWY_EXPORT(sum_block);

namespace {

constexpr Count block_rows = 1024;

// Calls visit(block) with the values of `from` and the slabs of `to`.
template <class Visit>
void for_each_block(const SlabMatrix& from, const SlabMatrix& to, Visit visit) {
#pragma omp parallel for schedule(static) if (to.rows > block_rows)
  for (Count first = 0; first < to.rows; first += block_rows) {
    for (Count index = 0; index < to.slab_count(); ++index) {
      const Slab source = from.slab(index);
      visit(SlabBlock{to.slab(index), first, std::min(first + block_rows, to.rows),
                      source.row(first), source.width});
    }
  }
}

}  // namespace

void store_finished(const SlabBlock& block, const Epilogue& padded) {
  HWY_DYNAMIC_DISPATCH(finish_block)(block, padded);
}

void store_masked(const SlabBlock& block, const Slab& activations, float scale) {
  HWY_DYNAMIC_DISPATCH(mask_block)(block, activations, scale);
}

std::vector<float> padded_bias(const Epilogue& epilogue, const SlabMatrix& output) {
  std::vector<float> bias(epilogue.bias.begin(), epilogue.bias.end());
  bias.resize(output.padded_columns());
  return bias;
}

void apply_epilogue(const SlabMatrix& input, const SlabMatrix& output, const Epilogue& epilogue) {
  const std::vector<float> bias = padded_bias(epilogue, output);
  const Epilogue padded{bias, epilogue.activation, epilogue.dataset_rows};
  for_each_block(input, output, [&](const SlabBlock& block) { store_finished(block, padded); });
}

void mask_gradient(const SlabMatrix& gradient, const SlabMatrix& activations, float scale) {
  for_each_block(gradient, activations,
                 [&](const SlabBlock& block) { store_masked(block, block.slab, scale); });
}

void copy_columns(const SlabMatrix& from, Count from_column, const SlabMatrix& to, Count to_column,
                  Count width, bool accumulate) {
#pragma omp parallel for schedule(static) if (to.rows > block_rows)
  for (Count first = 0; first < to.rows; first += block_rows) {
    for (Count done = 0; done < width;) {
      const Slab source = from.slab((from_column + done) / slab_columns);
      const Slab target = to.slab((to_column + done) / slab_columns);
      const Count source_start = from_column + done - source.first_column;
      const Count target_start = to_column + done - target.first_column;
      const Count run =
          std::min({width - done, source.width - source_start, target.width - target_start});
      for (Count row = first; row < std::min(first + block_rows, to.rows); ++row) {
        const float* values = source.row(row) + source_start;
        float* place = target.row(row) + target_start;
        accumulate ? std::transform(values, values + run, place, place, std::plus())
                   : std::copy_n(values, run, place);
      }
      done += run;
    }
  }
}

void sum_columns(const SlabMatrix& matrix, std::span<float> sums) {
  // One subtotal a block, added in order: the same bits for any number of threads.
  const Count width = matrix.padded_columns();
  std::vector<float> subtotals(divide_up(matrix.rows, block_rows) * width);
  for_each_block(matrix, matrix, [&](const SlabBlock& block) {
    HWY_DYNAMIC_DISPATCH(sum_block)
    (block, &subtotals[block.first_row / block_rows * width + block.slab.first_column]);
  });
  for (Count column = 0; column < matrix.columns; ++column) {
    double sum = 0;
    for (Count at = column; at < std::ssize(subtotals); at += width) sum += subtotals[at];
    sums[column] = static_cast<float>(sum);
  }
}

}  // namespace halognn
#endif
