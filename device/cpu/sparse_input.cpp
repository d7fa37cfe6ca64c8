#include "device/cpu/sparse_input.h"

#include "dense/cpu/elementwise.h"
#include "dense/cpu/weight_layout.h"

namespace halognn {

SparseInput::SparseInput(SparseMatrix matrix)
    : columns_(matrix.columns),
      by_row_{std::move(matrix.offsets), std::move(matrix.indices)},
      values_(std::move(matrix.values)) {}

// The weights and their gradient stay float32, so other rows pass through a float32 copy.
void SparseInput::multiply(AggregationKernel aggregate, const LinearJob& job) const {
  const SlabMatrix& output = job.output;
  const bool direct = output.precision == Precision::fp32 && !output.packed;
  const WorkMatrix copy(direct ? 0 : output.rows, output.columns);
  const SlabMatrix& sums = direct ? output : copy.view();
  const WorkMatrix weight = slabs_of_weight(job.terms.at(0).weight, columns_, RowPer::input);
  aggregate(
      {.adjacency = &by_row_, .input = weight.view(), .output = sums, .edge_weights = values_});
  if (!direct || !job.epilogue.is_identity()) apply_epilogue(sums, output, job.epilogue);
}

void SparseInput::set_weight_gradient(AggregationKernel aggregate, const GradientTerm& term) {
  update_transpose();
  const SlabMatrix& gradient = term.output_gradient;
  const bool direct = gradient.precision == Precision::fp32 && !gradient.packed;
  const WorkMatrix copy(direct ? 0 : gradient.rows, gradient.columns);
  if (!direct) apply_epilogue(gradient, copy.view(), {});
  const WorkMatrix sums(columns_, gradient.columns);
  aggregate({.adjacency = &by_column_,
             .input = direct ? gradient : copy.view(),
             .output = sums.view(),
             .edge_weights = values_by_column_});
  sum_into_weight({&sums.view(), 1}, RowPer::input, term.weight_gradient);
}

void SparseInput::update_transpose() {
  if (by_column_.rows() != columns_) {
    by_column_ = transposed(by_row_, columns_);
    places_by_row_ = places_by_column(by_row_, columns_, 0);
    values_by_column_.resize(values_.size());
  }
  if (!std::exchange(values_changed_, false)) return;
#pragma omp parallel for schedule(static)
  for (Count at = 0; at < by_column_.size(); ++at)
    values_by_column_[at] = values_[places_by_row_[at]];
}

void SparseInput::drop_from(const SparseInput& source, const Dropout& dropout,
                            std::span<const GlobalId> dataset_rows) {
  values_changed_ = true;
#pragma omp parallel for schedule(static)
  for (Count row = 0; row < by_row_.rows(); ++row) {
    const std::uint64_t key = dropout.row_key(dataset_rows[row]);
    for (Count at = by_row_.offsets[row]; at < by_row_.offsets[row + 1]; ++at) {
      values_[at] =
          dropout.keeps(key, by_row_.entries[at]) ? source.values_[at] * dropout.kept_scale() : 0;
    }
  }
}

}  // namespace halognn
