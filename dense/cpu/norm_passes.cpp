#include "dense/cpu/norm_passes.h"

#include "base/shared_tasks.h"
#include "dense/cpu/tile.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/cpu/norm_passes.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.h"

#ifndef HALOGNN_NORM_TILE
#define HALOGNN_NORM_TILE
namespace halognn {
namespace {

// Rows of values for each column, which are zero in the padding.
enum NormColumns { ones, weights, biases, input_biases, means, inverses, shifts, slopes, kinds };

// The rows in which a task gathers NormPass::sums, bias_sums and input_sums.
constexpr Count sum_kinds = 3;

bool adds_inputs(const SlabNormPass& pass) {
  return pass.residual.columns > 0 || !pass.input_bias.empty();
}

struct NormTile {
  const SlabNormPass& pass;
  const float* columns;
  Count rows;
  TileRows input;
  TileRows other;  // The residual, or the gradient.
  TileRows output;
  float* sums;
};

}  // namespace
}  // namespace halognn
#endif

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

class NormRow {
 public:
  NormRow(const NormTile& tile, Count row)
      : tile_(tile), row_(row), padded_(tile.pass.input.padded_columns()) {}

  void add_inputs() const {
    const bool has_residual = tile_.pass.residual.columns > 0;
    for_vectors([&](Count column, float* x, const float* residual, float* /*y*/) HWY_ATTR {
      const Vector sum = hn::Add(load(x), at(input_biases, column));
      store(has_residual ? hn::Add(sum, load(residual)) : sum, x);
    });
  }

  template <bool squares>
  void add_to_statistics() const {
    for_vectors([&](Count column, float* x, const float* /*g*/, float* /*y*/) HWY_ATTR {
      const Vector centred = hn::Sub(load(x), at(means, column));
      add_to_sums(0, column, squares ? hn::Mul(centred, centred) : load(x));
    });
  }

  template <bool by_row>
  void normalise() const {
    const Standard standard = standard_of<by_row>();
    for_vectors([&](Count column, float* x, const float* /*g*/, float* y) HWY_ATTR {
      store(hn::MulAdd(standardised<by_row>(standard, column, x), at(weights, column),
                       at(biases, column)),
            y);
    });
  }

  template <bool by_row>
  void find_gradients() const {
    const Standard standard = standard_of<by_row>();
    const bool sums_weights = !tile_.pass.sums.empty();
    Vector shift = hn::Zero(Floats());
    Vector slope = shift;
    if (by_row || sums_weights) {
      for_vectors([&](Count column, float* x, const float* g, float* /*y*/) HWY_ATTR {
        const Vector product = hn::Mul(load(g), standardised<by_row>(standard, column, x));
        add_to_sums(0, column, product);
        add_to_sums(1, column, load(g));
        if (by_row) shift = hn::MulAdd(load(g), at(weights, column), shift);
        if (by_row) slope = hn::MulAdd(product, at(weights, column), slope);
      });
    }
    if (tile_.pass.step == NormStep::weight_gradient) return;
    shift = mean_of(shift);
    slope = mean_of(slope);
    for_vectors([&](Count column, float* x, const float* g, float* /*y*/) HWY_ATTR {
      const Vector shared =
          hn::MulAdd(standardised<by_row>(standard, column, x), by_row ? slope : at(slopes, column),
                     by_row ? shift : at(shifts, column));
      const Vector inverse =
          by_row ? hn::Mul(standard.inverse, at(ones, column)) : at(inverses, column);
      const Vector found = hn::Mul(inverse, hn::MulSub(load(g), at(weights, column), shared));
      store(found, x);
      add_to_sums(2, column, found);
    });
  }

 private:
  struct Standard {
    Vector mean;
    Vector inverse;
  };

  // Calls visit(column, input, other, output) for each vector of the row.
  template <class Visit>
  HWY_INLINE void for_vectors(Visit visit) const {
    for (Count first = 0; first < padded_; first += slab_columns) {
      const Count width = std::min(slab_columns, padded_ - first);
      float* x = tile_.input.at(row_, first, width);
      const float* other = tile_.other.at(row_, first, width);
      float* y = tile_.output.at(row_, first, width);
#pragma GCC unroll 8
      for (Count step = 0; step < slab_columns; step += lanes) {
        if (step == width) break;
        visit(first + step, x + step, other + step, y + step);
      }
    }
  }

  [[nodiscard]] HWY_INLINE Vector at(NormColumns kind, Count column) const {
    return load(columns_ + kind * padded_ + column);
  }
  HWY_INLINE void add_to_sums(Count kind, Count column, Vector values) const {
    float* sum = sums_ + kind * padded_ + column;
    store(hn::Add(load(sum), values), sum);
  }
  [[nodiscard]] HWY_INLINE Vector mean_of(Vector sums) const {
    return hn::Div(hn::SumOfLanes(Floats(), sums),
                   hn::Set(Floats(), static_cast<float>(tile_.pass.input.columns)));
  }

  template <bool by_row>
  [[nodiscard]] HWY_INLINE Standard standard_of() const {
    Vector one = hn::Zero(Floats());
    Vector other = one;
    if (!by_row) return {one, one};
    // Two sums take turns, so that neither waits for its own last addition.
    for_vectors([&](Count /*column*/, float* x, const float* /*g*/, float* /*y*/) HWY_ATTR {
      const Vector sum = hn::Add(one, load(x));
      one = other;
      other = sum;
    });
    const Vector mean = mean_of(hn::Add(one, other));
    one = other = hn::Zero(Floats());
    for_vectors([&](Count column, float* x, const float* /*g*/, float* /*y*/) HWY_ATTR {
      const Vector centred = hn::NegMulAdd(mean, at(ones, column), load(x));
      const Vector sum = hn::MulAdd(centred, centred, one);
      one = other;
      other = sum;
    });
    return {mean, hn::Set(Floats(), inverse_deviation(hn::GetLane(mean_of(hn::Add(one, other)))))};
  }

  template <bool by_row>
  [[nodiscard]] HWY_INLINE Vector standardised(const Standard& standard, Count column,
                                               const float* x) const {
    return by_row ? hn::Mul(hn::Sub(load(x), standard.mean), standard.inverse)
                  : hn::Mul(hn::Sub(load(x), at(means, column)), at(inverses, column));
  }

  const NormTile& tile_;
  Count row_;
  Count padded_;
  const float* columns_ = tile_.columns;
  float* sums_ = tile_.sums;
};

template <bool by_row>
void run_rows(const NormTile& tile, Count first, Count end) {
  const NormStep step = tile.pass.step;
  for (Count index = first; index < end; ++index) {
    const NormRow row(tile, index);
    if (adds_inputs(tile.pass)) row.add_inputs();
    if (step == NormStep::sum) row.add_to_statistics<false>();
    if (step == NormStep::sum_squares) row.add_to_statistics<true>();
    if (step == NormStep::normalise) row.normalise<by_row>();
    if (step > NormStep::normalise) row.find_gradients<by_row>();
  }
}

// Long sums in float32 would change in their last digits with the ranks' shares of the rows.
void norm_tile(const NormTile& tile, std::span<double> totals) {
  constexpr Count rows_a_sum = 16;
  for (Count first = 0; first < tile.rows; first += rows_a_sum) {
    std::fill_n(tile.sums, totals.size(), 0.0F);
    (tile.pass.by_row ? run_rows<true> : run_rows<false>)(tile, first,
                                                          std::min(first + rows_a_sum, tile.rows));
    for (std::size_t at = 0; at < totals.size(); ++at) totals[at] += tile.sums[at];
  }
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {
namespace {

HWY_EXPORT(norm_tile);

std::vector<float> columns_of(const SlabNormPass& pass) {
  const Count padded = pass.input.padded_columns();
  std::vector<float> all(kinds * padded);
  const auto row = [&](NormColumns kind) { return all.begin() + kind * padded; };
  std::fill_n(row(ones), pass.input.columns, 1.0F);
  std::ranges::copy(pass.weight, row(weights));
  std::ranges::copy(pass.bias, row(biases));
  std::ranges::copy(pass.input_bias, row(input_biases));
  std::ranges::copy(pass.means, row(means));
  std::ranges::transform(pass.variances, row(inverses), inverse_deviation);
  std::ranges::transform(pass.mean_gradients, pass.weight, row(shifts), std::multiplies());
  std::ranges::transform(pass.mean_products, pass.weight, row(slopes), std::multiplies());
  return all;
}

}  // namespace

void run_norm(const SlabNormPass& pass) {
  constexpr Count task_rows = 4 * tile_rows;
  const SlabMatrix& input = pass.input;
  const Count padded = input.padded_columns();
  const bool normalises = pass.step == NormStep::normalise;
  const bool writes_input = adds_inputs(pass) || pass.step == NormStep::input_gradient;
  const bool has_other = pass.step > NormStep::normalise || pass.residual.columns > 0;
  const std::vector<float> columns = columns_of(pass);
  const TileReader inputs(input);
  const TileReader others(pass.step > NormStep::normalise ? pass.output : pass.residual);
  const ThreadMatrices outputs(tile_rows, input.columns);
  const ThreadMatrices sums(sum_kinds, input.columns);
  // One subtotal a task: the same bits for any number of threads.
  const Count tasks = divide_up(input.rows, task_rows);
  const Count sum_size = normalises ? 0 : sum_kinds * padded;
  std::vector<double> subtotals(tasks * sum_size);
  if (normalises && pass.output.packed) PackedMatrix(pass.output).clear();

  share_rows(input.rows, task_rows, [&](Count first_of_task, Count end_of_task) {
    const TileRows output{outputs.my_floats(), tile_rows, 0};
    for (Count first = first_of_task; first < end_of_task; first += tile_rows) {
      const TileRange range{first, std::min(first + tile_rows, end_of_task)};
      HWY_DYNAMIC_DISPATCH(norm_tile)
      ({pass, columns.data(), range.rows(), inputs.loaded(range),
        has_other ? others.loaded(range) : output, output, sums.my_floats()},
       std::span(subtotals).subspan(first / task_rows * sum_size, sum_size));
      for (Count slab = 0; slab < input.slab_count(); ++slab) {
        if (writes_input && input.precision != Precision::fp32)
          store_tile(input, slab, range, inputs.slab(slab, range).data, {}, false);
        if (!normalises) continue;
        store_tile(pass.output, slab, range, outputs.mine().slab(slab).row(0),
                   {{}, pass.activation, pass.dataset_rows}, pass.output.outgrows_cache());
      }
    }
  });

  const std::array wanted{pass.sums, pass.bias_sums, pass.input_sums};
  share_rows(sum_size, line_columns, [&](Count first, Count /*end*/) {
    std::array<double, line_columns> totals{};
    for (Count task = 0; task < tasks; ++task) {
      for (Count at = 0; at < line_columns; ++at)
        totals[at] += subtotals[task * sum_size + first + at];
    }
    const std::span<float> results = wanted.at(first / padded);
    for (Count at = first % padded;
         at < std::min(first % padded + line_columns, std::ssize(results)); ++at)
      results[at] = static_cast<float>(totals[at % line_columns]);
  });
}

}  // namespace halognn
#endif
