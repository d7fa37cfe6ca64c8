// Sparse features on the GPU. Sums in a set order go by rows, so they are stored twice.
#pragma once

#include "aggregate/cuda/sparse.h"

namespace halognn::gpu {

class SparseFeatures {
 public:
  SparseFeatures(Context& context, const SparseMatrix& matrix);

  [[nodiscard]] Count columns() const { return columns_; }

  void multiply(const MatrixView& weight, const Epilogue& epilogue, const MatrixView& output);
  void set_weight_gradient(const MatrixView& output_gradient, const MatrixView& gradient);
  // Takes the values of a matrix with the same pattern, after dropout.
  void drop_from(const SparseFeatures& source, const Dropout& dropout, Span<GlobalId> dataset_rows);

 private:
  Context* context_;
  Count columns_;
  Sparse by_vertex_;
  Sparse by_feature_;
};

}  // namespace halognn::gpu
