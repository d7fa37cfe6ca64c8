// A layer's dense products, by cuBLAS or by dense/cuda/fused_product.h. dense/linear.h says what
// they mean.
#pragma once

#include <cublas_v2.h>

#include <vector>

#include "base/cuda/context.h"
#include "dense/cuda/fused_product.h"
#include "dense/weight_ops.h"

namespace halognn::gpu {

struct ProductTerm {
  MatrixView rows;  // An input, or an output's gradient.
  MatrixView weight;
};

class Products {
 public:
  // TF32 rounds the factors to 10 bits of fraction, and lets float32 rows use the tensor cores.
  Products(Context& context, bool allow_tf32);

  void forward(const std::vector<ProductTerm>& terms, const Epilogue& epilogue,
               const MatrixView& output);
  void weight_gradient(const MatrixView& input, const MatrixView& output_gradient,
                       const MatrixView& gradient);
  // It also sums the gradient's columns, unless `sums` is empty.
  void input_gradient(const std::vector<ProductTerm>& terms, const GradientFinish& finish,
                      const MatrixView& gradient, Span<float> sums);

  void multiply_weights(const WeightProduct<Span<float>>& product);

 private:
  // result (+)= op(left) * op(right)
  void multiply(cublasOperation_t left_op, const MatrixView& left, cublasOperation_t right_op,
                const MatrixView& right, const MatrixView& result, bool accumulate);

  // Copies the weights in the rows' precision. Both then include their padding, which is zeros.
  std::vector<ProductTerm> staged(std::vector<ProductTerm> terms);
  // Sets the result from the staged terms' rows that start at `first_row`.
  void add_up(const std::vector<ProductTerm>& terms, cublasOperation_t weight_op, Count first_row,
              const MatrixView& result);

  // Whether the fused kernel can make this sum of products, and would be the faster.
  [[nodiscard]] bool fuses(const std::vector<ProductTerm>& terms, bool has_finish) const;
  template <bool goes_back>
  void run_fused(const std::vector<ProductTerm>& terms, FusedOperands operands);

  Context& context_;
  bool allows_tf32_;
  bool has_fused_kernel_;
  // Without this, cuBLAS would allocate inside a graph. NVIDIA advises 32 MiB for an H100.
  Array<std::byte> workspace_;
  // A masked gradient overwrites its mask, so it goes through scratch memory in such bands.
  Count band_bytes_;
  Room weights_;
  Unique<cublasHandle_t, cublasDestroy> handle_;
};

}  // namespace halognn::gpu
