#include "device/cuda/sparse_features.h"

#include <numeric>

#include "dense/cuda/elementwise.h"

namespace halognn::gpu {
namespace {

SparseMatrix by_feature(const SparseMatrix& matrix) {
  SparseMatrix flipped{matrix.rows(), std::vector<Count>(matrix.columns + 1), matrix.indices,
                       matrix.values};
  for (const std::int32_t feature : matrix.indices) ++flipped.offsets[feature + 1];
  std::partial_sum(flipped.offsets.begin(), flipped.offsets.end(), flipped.offsets.begin());
  std::vector<Count> next = flipped.offsets;
  for (Count vertex = 0; vertex < matrix.rows(); ++vertex) {
    for (Count at = matrix.offsets[vertex]; at < matrix.offsets[vertex + 1]; ++at) {
      const Count place = next[matrix.indices[at]]++;
      flipped.indices[place] = narrow<std::int32_t>(vertex);
      flipped.values[place] = matrix.values[at];
    }
  }
  return flipped;
}

}  // namespace

SparseFeatures::SparseFeatures(Cusparse& library, const SparseMatrix& matrix)
    : context_(&library.context),
      columns_(matrix.columns),
      by_vertex_(library, matrix),
      by_feature_(library, by_feature(matrix)) {}

void SparseFeatures::multiply(const MatrixView& weight, const MatrixView& output) {
  const MatrixView transpose = context_->scratch(columns_, weight.rows);
  context_->set_to_zero(transpose);  // Its padding is summed too.
  context_->launch({transpose.rows, transpose.columns}, Transpose{weight, transpose});
  by_vertex_.multiply(transpose, output, false);
}

void SparseFeatures::set_weight_gradient(const MatrixView& output_gradient,
                                         const MatrixView& gradient) {
  const MatrixView transpose = context_->scratch(columns_, gradient.rows);
  // Scratch may hold NaN, and cuSPARSE does not promise to ignore what it overwrites.
  context_->set_to_zero(transpose);
  by_feature_.multiply(output_gradient, transpose, true);
  context_->launch({gradient.rows, gradient.columns}, Transpose{transpose, gradient});
}

void SparseFeatures::drop_from(const SparseFeatures& source, const Dropout& dropout,
                               Span<GlobalId> dataset_rows) {
  by_vertex_.drop_from(source.by_vertex_, false, dropout, dataset_rows);
  by_feature_.drop_from(source.by_feature_, true, dropout, dataset_rows);
}

}  // namespace halognn::gpu
