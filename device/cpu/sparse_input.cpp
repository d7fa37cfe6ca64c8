#include "device/cpu/sparse_input.h"

#include "base/owned_matrix.h"

namespace halognn {

SparseInput::SparseInput(SparseMatrix matrix)
    : columns_(matrix.columns),
      by_row_{std::move(matrix.offsets), std::move(matrix.indices)},
      values_(std::move(matrix.values)) {}

void SparseInput::multiply(AggregationKernel aggregate, std::span<const float> weight,
                           const SlabMatrix& output) const {
  const OwnedMatrix transpose = transposed_weight(weight, columns_);
  aggregate({.adjacency = &by_row_,
             .input = transpose.view(),
             .output = output,
             .edge_weights = values_});
}

void SparseInput::set_weight_gradient(AggregationKernel aggregate, const GradientTerm& term) {
  if (by_column_.rows() != columns_) by_column_ = transposed(by_row_, columns_);
  if (values_by_column_.empty()) {
    values_by_column_.resize(values_.size());
    std::vector<Count> next = by_column_.offsets;
    for (Count at = 0; at < by_row_.size(); ++at) {
      values_by_column_[next[by_row_.entries[at]]++] = values_[at];
    }
  }
  const Count outputs = term.output_gradient.columns;
  const OwnedMatrix transpose(columns_, outputs);
  aggregate({.adjacency = &by_column_,
             .input = term.output_gradient,
             .output = transpose.view(),
             .edge_weights = values_by_column_});
  for (Count in = 0; in < columns_; ++in) {
    for (Count out = 0; out < outputs; ++out) {
      term.weight_gradient[out * columns_ + in] = transpose.view().at(in, out);
    }
  }
}

void SparseInput::drop_from(const SparseInput& source, const Dropout& dropout,
                            std::span<const GlobalId> dataset_rows) {
  values_by_column_.clear();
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
