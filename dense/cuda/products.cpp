#include "dense/cuda/products.h"

#include <string>
#include <utility>

#include "dense/cuda/elementwise.h"

namespace halognn::gpu {
namespace {

// A masked gradient overwrites its mask, so it passes through scratch memory, this much at a time.
constexpr Count masked_band_floats = 1 << 23;

void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

}  // namespace

Products::Products(Context& context, bool allow_tf32) : context_(context) {
  cublasHandle_t made = nullptr;
  check_cublas(cublasCreate(&made));
  handle_.reset(made);
  check_cublas(cublasSetStream(made, context.stream().get()));
  check_cublas(
      cublasSetMathMode(made, allow_tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH));
}

void Products::multiply(cublasOperation_t left_op, const MatrixView& left,
                        cublasOperation_t right_op, const MatrixView& right,
                        const MatrixView& result, bool accumulate) {
  const Count depth = left_op == CUBLAS_OP_N ? left.columns : left.rows;
  if (result.rows == 0 || depth == 0) {
    if (!accumulate) context_.set_to_zero(result);
    return;
  }
  const float alpha = 1;
  const float beta = accumulate ? 1 : 0;
  // cuBLAS is column-major, so it sees each matrix transposed, and the factors change places.
  check_cublas(cublasSgemm(handle_.get(), right_op, left_op, narrow<int>(result.columns),
                           narrow<int>(result.rows), narrow<int>(depth), &alpha, right.data,
                           narrow<int>(right.stride), left.data, narrow<int>(left.stride), &beta,
                           result.data, narrow<int>(result.stride)));
}

void Products::multiply_weights(const WeightProduct<Span<float>>& product) {
  const auto op_for = [](bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  multiply(op_for(product.left_transposed), unpadded(product.left, product.left_stride()),
           op_for(product.right_transposed), unpadded(product.right, product.right_stride()),
           unpadded(product.result, product.columns), false);
}

void Products::forward(const std::vector<ProductTerm>& terms, const MatrixView& output) {
  bool accumulate = false;
  for (const auto& [input, weight] : terms) {
    multiply(CUBLAS_OP_N, input, CUBLAS_OP_T, weight, output, std::exchange(accumulate, true));
  }
}

void Products::weight_gradient(const MatrixView& input, const MatrixView& output_gradient,
                               const MatrixView& gradient) {
  multiply(CUBLAS_OP_T, output_gradient, CUBLAS_OP_N, input, gradient, false);
}

void Products::input_gradient(const std::vector<ProductTerm>& terms, const MatrixView& input,
                              float relu_scale, const MatrixView& addend,
                              const MatrixView& gradient) {
  const auto sum_terms = [&](Count first_row, const MatrixView& result) {
    bool accumulate = addend.columns > 0;
    if (accumulate) {
      context_.launch({result.rows, result.columns},
                      CopyEntries{addend.row_range(first_row, result.rows), result, false, 1});
    }
    for (const auto& [output_gradient, weight] : terms) {
      multiply(CUBLAS_OP_N, output_gradient.row_range(first_row, result.rows), CUBLAS_OP_N, weight,
               result, std::exchange(accumulate, true));
    }
  };
  if (relu_scale == 0) return sum_terms(0, gradient);
  const Count band_rows = divide_up(masked_band_floats, gradient.stride);
  for (Count first = 0; first < gradient.rows; first += band_rows) {
    const MatrixView band =
        context_.scratch(std::min(band_rows, gradient.rows - first), gradient.columns);
    sum_terms(first, band);
    context_.launch({band.rows, band.columns},
                    MaskGradient{band, input.row_range(first, band.rows),
                                 gradient.row_range(first, band.rows), relu_scale});
  }
}

}  // namespace halognn::gpu
