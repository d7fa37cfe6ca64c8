#include "dense/cpu/row_passes.h"

#include "base/memory/workspace.h"
#include "base/shared_tasks.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/cpu/row_passes.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.h"

// The formulas are scalar and shared with the GPU, so the compiler vectorises these loops.
HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

// `values` has the padded width.
template <class Entry>
void move_row(const SlabMatrix& matrix, Count row, float* values, bool writes) {
  for (Count index = 0; index < matrix.slab_count(); ++index) {
    const Slab slab = matrix.slab(index);
    Entry* stored = slab.row<Entry>(row);
    float* held = values + slab.first_column;
    for (Count at = 0; at < slab.width; at += lanes)
      writes ? store(load(held + at), stored + at) : store(load(stored + at), held + at);
  }
}

void read_row(const SlabMatrix& matrix, Count row, float* values) {
  matrix.precision == Precision::fp32 ? move_row<float>(matrix, row, values, false)
                                      : move_row<Bf16>(matrix, row, values, false);
}

// The padding must be as read_row() left it.
void write_row(const SlabMatrix& matrix, Count row, float* values) {
  matrix.precision == Precision::fp32 ? move_row<float>(matrix, row, values, true)
                                      : move_row<Bf16>(matrix, row, values, true);
}

template <class Visit>
void for_columns(Count width, Visit visit) {
#pragma omp simd
  for (Count at = 0; at < width; ++at) visit(at);
}

template <Nonlinearity kind>
void rows_of_kind(const SlabNonlinearPass& pass, Count first, Count end, float* x) {
  const Count width = pass.input.columns;
  const Dropout dropout = pass.dropout;
  float* g = x + pass.input.padded_columns();
  for (Count row = first; row < end; ++row) {
    const std::uint64_t key = dropout.key_in(pass.dataset_rows, row);
    read_row(pass.input, row, x);
    if (pass.backward) {
      read_row(pass.output, row, g);
      for_columns(width, [=](Count at) {
        x[at] = g[at] * nonlinearity_at(kind, x[at]).slope * dropout.factor(key, at);
      });
    } else {
      for_columns(width, [=](Count at) {
        x[at] = nonlinearity_at(kind, x[at]).value * dropout.factor(key, at);
      });
    }
    write_row(pass.backward ? pass.input : pass.output, row, x);
  }
}

void nonlinear_rows(const SlabNonlinearPass& pass, Count first, Count end, float* room) {
  using enum Nonlinearity;
  constexpr std::array by_kind{rows_of_kind<relu>,    rows_of_kind<elu>,  rows_of_kind<gelu>,
                               rows_of_kind<sigmoid>, rows_of_kind<tanh>, rows_of_kind<none>};
  by_kind.at(static_cast<std::size_t>(pass.kind))(pass, first, end, room);
}

void scale_row(const SlabMatrix& input, float factor, const SlabMatrix& divisors,
               const SlabMatrix& output, Count row, float* x) {
  float* divisor = x + input.padded_columns();
  read_row(input, row, x);
  read_row(divisors, row, divisor);
  for_columns(divisors.columns, [=](Count at) { x[at] /= divisor[at]; });
  for_columns(input.columns, [=](Count at) { x[at] = factor == 0 ? 0 : x[at] * factor; });
  write_row(output, row, x);
}

void multiply_row(const SlabMatrix& left, const SlabMatrix& right, const SlabMatrix& output,
                  bool accumulate, Count row, float* x) {
  float* other = x + output.padded_columns();
  read_row(left, row, x);
  read_row(right, row, other);
  for_columns(output.columns, [=](Count at) { x[at] *= other[at]; });
  if (accumulate) {
    read_row(output, row, other);
    for_columns(output.columns, [=](Count at) { x[at] += other[at]; });
  }
  write_row(output, row, x);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {
namespace {

constexpr Count rows_per_pass = 256;

HWY_EXPORT(nonlinear_rows);
HWY_EXPORT(scale_row);
HWY_EXPORT(multiply_row);

}  // namespace

void run_nonlinear(const SlabNonlinearPass& pass) {
  const ThreadMatrices room(2, pass.input.columns);
  share_rows(pass.input.rows, rows_per_pass, [&](Count first, Count end) {
    HWY_DYNAMIC_DISPATCH(nonlinear_rows)(pass, first, end, room.my_floats());
  });
}

void scale_rows(const SlabMatrix& input, std::span<const float> factors, const SlabMatrix& divisors,
                const SlabMatrix& output) {
  const ThreadMatrices room(2, input.columns);
  share_rows(input.rows, rows_per_pass, [&](Count first, Count end) {
    for (Count row = first; row < end; ++row)
      HWY_DYNAMIC_DISPATCH(scale_row)(input, factors[row], divisors, output, row, room.my_floats());
  });
}

void multiply_entries(const SlabMatrix& left, const SlabMatrix& right, const SlabMatrix& output,
                      bool accumulate) {
  const ThreadMatrices room(2, output.columns);
  share_rows(output.rows, rows_per_pass, [&](Count first, Count end) {
    for (Count row = first; row < end; ++row)
      HWY_DYNAMIC_DISPATCH(multiply_row)(left, right, output, accumulate, row, room.my_floats());
  });
}

}  // namespace halognn
#endif
