#include "dense/cuda/products.h"

#include <string>
#include <utility>

#include "dense/cuda/elementwise.h"
#include "dense/cuda/reductions.h"

namespace halognn::gpu {
namespace {

void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

cudaDataType type_of(const MatrixView& matrix) {
  return matrix.is_short() ? CUDA_R_16BF : CUDA_R_32F;
}

// The plan does not count such memory, so a small GPU gets less of it.
Count spare_bytes(Count mebibytes) {
  return round_up(std::min(mebibytes << 20, total_bytes() / 1024), 256);
}

bool is_built_for_tensor_cores() {
  cudaFuncAttributes facts{};
  check(cudaFuncGetAttributes(&facts, kernel_of<PackWeights>()));
  return facts.ptxVersion >= 80;
}

}  // namespace

Products::Products(Context& context, bool allow_tf32)
    : context_(context),
      allows_tf32_(allow_tf32),
      has_fused_kernel_(is_built_for_tensor_cores()),
      workspace_(context.allocator().array<std::byte>(spare_bytes(32))),
      band_bytes_(spare_bytes(64)) {
  context.allocator().require_enough();
  cublasHandle_t made = nullptr;
  check_cublas(cublasCreate(&made));
  handle_.reset(made);
  check_cublas(cublasSetStream(made, context.stream().get()));
  check_cublas(cublasSetWorkspace(made, workspace_.span().data, workspace_.size));
  const int math = allow_tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH;
  check_cublas(cublasSetMathMode(
      made, static_cast<cublasMath_t>(math | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)));
}

void Products::multiply(cublasOperation_t left_op, const MatrixView& left,
                        cublasOperation_t right_op, const MatrixView& right,
                        const MatrixView& result, bool accumulate) {
  const Count depth = left_op == CUBLAS_OP_N ? left.columns : left.rows;
  if (result.rows == 0 || depth == 0) {
    if (!accumulate) context_.set_to_zero(result);
    return;
  }
  const int left_stride = narrow<int>(left.stride);
  const int right_stride = narrow<int>(right.stride);
  const int result_stride = narrow<int>(result.stride);
  const auto work = [=, handle = handle_.get()](bool /*is_captured*/) {
    const float alpha = 1;
    const float beta = accumulate ? 1 : 0;
    // cuBLAS is column-major, so it sees each matrix transposed, and the factors change places.
    check_cublas(cublasGemmEx(handle, right_op, left_op, narrow<int>(result.columns),
                              narrow<int>(result.rows), narrow<int>(depth), &alpha, right.data,
                              type_of(right), right_stride, left.data, type_of(left), left_stride,
                              &beta, result.data, type_of(result), result_stride,
                              CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  };
  context_.call(work, left_op, left.data, left_stride, type_of(left), right_op, right.data,
                right_stride, result.data, result_stride, result.rows, result.columns,
                type_of(result), depth, accumulate);
}

std::vector<ProductTerm> Products::staged(std::vector<ProductTerm> terms) {
  const auto shape_of = [](const ProductTerm& term, void* start) {
    return MatrixView::padded(start, stride_for(term.weight.rows), stride_for(term.weight.columns),
                              term.rows.precision);
  };
  Count bytes = 0;
  for (const ProductTerm& term : terms) bytes += shape_of(term, nullptr).bytes();
  auto* next = static_cast<std::byte*>(context_.room_in(weights_, bytes));
  for (ProductTerm& term : terms) {
    const MatrixView copy = shape_of(term, next);
    context_.launch({copy.rows, copy.columns}, PlaceEntries{copy, term.weight});
    term = {term.rows.with_padding(), copy};
    next += copy.bytes();
  }
  return terms;
}

void Products::add_up(const std::vector<ProductTerm>& terms, cublasOperation_t weight_op,
                      Count first_row, const MatrixView& result) {
  bool accumulate = false;
  for (const auto& [rows, weight] : terms) {
    multiply(CUBLAS_OP_N, rows.row_range(first_row, result.rows), weight_op, weight,
             result.with_padding(), std::exchange(accumulate, true));
  }
}

void Products::multiply_weights(const WeightProduct<Span<float>>& product) {
  const auto op_for = [](bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  multiply(op_for(product.left_transposed), unpadded(product.left, product.left_stride()),
           op_for(product.right_transposed), unpadded(product.right, product.right_stride()),
           unpadded(product.result, product.columns), false);
}

bool Products::fuses(const std::vector<ProductTerm>& terms, bool has_finish) const {
  // In a deeper product the arithmetic outweighs the passes, and cuBLAS's is faster.
  constexpr Count most_depth = 512;
  Count depth = 0;
  for (const ProductTerm& term : terms) depth += term.rows.stride;
  return has_fused_kernel_ && (has_finish || terms.size() > 1) && depth > 0 &&
         depth <= most_depth && terms.size() <= ProductTile::most_terms &&
         (allows_tf32_ || terms[0].rows.is_short());
}

template <bool goes_back>
void Products::run_fused(const std::vector<ProductTerm>& terms, FusedOperands operands) {
  const MatrixView& output = operands.output;
  const Count column_tiles = divide_up(output.columns, ProductTile::columns);
  for (const ProductTerm& term : terms)
    operands.steps += narrow<int>(ProductTile::steps_in(term.rows));
  const Count words = column_tiles * operands.steps * ProductTile::weight_words;
  operands.weights = {static_cast<Words*>(context_.room_in(weights_, words * Count{sizeof(Words)})),
                      words};
  Span<Words> next = operands.weights;
  for (std::size_t at = 0; at < terms.size(); ++at) {
    operands.terms.at(at) = terms[at].rows;
    const Count steps = ProductTile::steps_in(terms[at].rows);
    context_.launch({column_tiles * steps, ProductTile::weight_words},
                    PackWeights{next, terms[at].weight, goes_back, output, steps, operands.steps});
    next = next.from(steps * ProductTile::weight_words);
  }
  const Grid grid{divide_up(output.rows, ProductTile::rows) * column_tiles, Block::threads};
  output.is_short() ? context_.launch(grid, FusedProduct<goes_back, Form::shorts>{operands})
                    : context_.launch(grid, FusedProduct<goes_back, Form::floats>{operands});
}

void Products::forward(const std::vector<ProductTerm>& terms, const Epilogue& epilogue,
                       const MatrixView& output) {
  if (fuses(terms, !epilogue.is_identity()))
    return run_fused<false>(terms, {.output = output, .epilogue = epilogue});
  add_up(staged(terms), CUBLAS_OP_T, 0, output);
  if (!epilogue.is_identity())
    context_.launch_for<ApplyEpilogue>(output, octets_of(output), output, output, epilogue);
}

void Products::weight_gradient(const MatrixView& input, const MatrixView& output_gradient,
                               const MatrixView& gradient) {
  const MatrixView padded = context_.room_in(weights_, output_gradient.stride, input.stride);
  multiply(CUBLAS_OP_T, output_gradient.with_padding(), CUBLAS_OP_N, input.with_padding(), padded,
           false);
  context_.launch({gradient.rows, gradient.columns}, PlaceEntries{gradient, padded});
}

void Products::input_gradient(const std::vector<ProductTerm>& terms, const GradientFinish& finish,
                              const MatrixView& gradient, Span<float> sums) {
  if (fuses(terms, !finish.is_identity())) {
    const ColumnSums columns(context_, gradient, {sums},
                             divide_up(gradient.rows, ProductTile::rows) * ProductTile::strips);
    run_fused<true>(terms,
                    {.output = gradient, .gradient = finish, .subtotals = columns.subtotals(0)});
    return columns.finish();
  }
  const std::vector<ProductTerm> ready = staged(terms);
  const Count band_rows = divide_up(band_bytes_, gradient.row_range(0, 1).bytes());
  if (finish.is_identity()) add_up(ready, CUBLAS_OP_N, 0, gradient);
  for (Count first = 0; first < gradient.rows && !finish.is_identity(); first += band_rows) {
    const Count rows = std::min(band_rows, gradient.rows - first);
    const MatrixView band = context_.scratch(rows, gradient.columns, gradient.precision);
    add_up(ready, CUBLAS_OP_N, first, band);
    context_.launch_for<FinishGradient>(
        band, octets_of(band), gradient.row_range(first, rows), band,
        GradientFinish{finish.activations.row_range(first, rows), finish.scale,
                       finish.addend.row_range(first, rows)});
  }
  if (sums.size > 0) sum_columns(context_, gradient, sums);
}

}  // namespace halognn::gpu
