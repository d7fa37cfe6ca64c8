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

SparseFeatures::SparseFeatures(Context& context, const SparseMatrix& matrix)
    : context_(&context),
      columns_(matrix.columns),
      by_vertex_(context, matrix),
      by_feature_(context, by_feature(matrix)) {}

void SparseFeatures::multiply(const MatrixView& weight, const Epilogue& epilogue,
                              const MatrixView& output) {
  const MatrixView transpose = context_->scratch(columns_, weight.rows, output.precision);
  context_->launch({transpose.rows, transpose.stride}, PlaceEntries{transpose, weight, true});
  by_vertex_.multiply(transpose, output, false, epilogue);
}

void SparseFeatures::set_weight_gradient(const MatrixView& output_gradient,
                                         const MatrixView& gradient) {
  const MatrixView transpose = context_->scratch(columns_, gradient.rows);
  by_feature_.multiply(output_gradient, transpose, false);
  context_->launch({gradient.rows, gradient.columns}, PlaceEntries{gradient, transpose, true});
}

void SparseFeatures::drop_from(const SparseFeatures& source, const Dropout& dropout,
                               Span<GlobalId> dataset_rows) {
  by_vertex_.drop_from(source.by_vertex_, false, dropout, dataset_rows);
  by_feature_.drop_from(source.by_feature_, true, dropout, dataset_rows);
}

}  // namespace halognn::gpu
