// The calls of cuBLAS that the back end makes. Matrices are column-major.
#include <cublas_v2.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "base/precision.h"
#include "tests/fake_cuda/memory.h"
#include "tests/fake_cuda/streams.h"
#include "tests/fake_cuda/violation.h"

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
  bool has_workspace = false;
};

namespace halognn::fake {
namespace {

// `rows` and `columns` are those after the transposition, if there is one.
struct BlasOperand {
  const void* address;
  cudaDataType type;
  Count rows;
  Count columns;
  Count leading;
  cublasOperation_t operation;

  [[nodiscard]] Count stored_rows() const { return operation == CUBLAS_OP_N ? rows : columns; }
  [[nodiscard]] Count size() const {
    return extent(rows + columns - stored_rows(), stored_rows(), leading);
  }
  [[nodiscard]] Count row_step() const { return operation == CUBLAS_OP_N ? 1 : leading; }
  [[nodiscard]] Count column_step() const { return operation == CUBLAS_OP_N ? leading : 1; }
  [[nodiscard]] Count entry_bytes() const { return type == CUDA_R_16BF ? 2 : 4; }
  [[nodiscard]] std::span<std::byte> bytes() const {
    require(rows > 0 && columns > 0, "a product has an empty operand");
    require(leading >= stored_rows(), "a leading dimension is less than the rows");
    const std::size_t count = size() * entry_bytes();
    return {storage_of(address, count, entry_bytes()), count};
  }
  [[nodiscard]] bool overlaps(const BlasOperand& other) const {
    return bytes().begin() < other.bytes().end() && other.bytes().begin() < bytes().end();
  }
  [[nodiscard]] std::vector<float> values() const {
    std::vector<float> all(size());
    if (type == CUDA_R_32F) std::memcpy(all.data(), bytes().data(), bytes().size());
    const auto* shorts = reinterpret_cast<const Bf16*>(bytes().data());
    if (type == CUDA_R_16BF) std::transform(shorts, shorts + size(), all.begin(), from_bf16);
    return all;
  }
};

void gemm(float alpha, const BlasOperand& a, const BlasOperand& b, float beta,
          const BlasOperand& c) {
  const std::vector<float> left = a.values();
  const std::vector<float> right = b.values();
  const std::vector<float> old = c.values();
  std::byte* result = c.bytes().data();
  for (Count column = 0; column < c.columns; ++column) {
    for (Count row = 0; row < c.rows; ++row) {
      double sum = 0;
      for (Count at = 0; at < a.columns; ++at) {
        sum += double{left[row * a.row_step() + at * a.column_step()]} *
               right[at * b.row_step() + column * b.column_step()];
      }
      const Count at = row + column * c.leading;
      const auto entry = static_cast<float>(alpha * sum + (beta == 0 ? 0 : beta * old[at]));
      if (c.type == CUDA_R_32F) reinterpret_cast<float*>(result)[at] = entry;
      if (c.type == CUDA_R_16BF) reinterpret_cast<Bf16*>(result)[at] = to_bf16(entry);
    }
  }
}

}  // namespace
}  // namespace halognn::fake

using namespace halognn::fake;

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "a call broke a rule"; }

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId) {
  handle->stream = streamId;
  handle->has_workspace = false;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->math = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace,
                                  size_t workspaceSizeInBytes) {
  return guarded(CUBLAS_STATUS_INVALID_VALUE, [&] {
    storage_of(workspace, workspaceSizeInBytes, 256);
    handle->has_workspace = true;
  });
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int m, int n, int k, const void* alpha,
                            const void* A, cudaDataType Atype, int lda, const void* B,
                            cudaDataType Btype, int ldb, const void* beta, void* C,
                            cudaDataType Ctype, int ldc, cublasComputeType_t computeType,
                            cublasGemmAlgo_t /*algo*/) {
  return guarded(CUBLAS_STATUS_INVALID_VALUE, [&] {
    const BlasOperand a{A, Atype, m, k, lda, transa};
    const BlasOperand b{B, Btype, k, n, ldb, transb};
    const BlasOperand c{C, Ctype, m, n, ldc, CUBLAS_OP_N};
    require(computeType == CUBLAS_COMPUTE_32F && Atype == Btype &&
                (Atype == CUDA_R_32F || Atype == CUDA_R_16BF) &&
                (Ctype == Atype || Ctype == CUDA_R_32F),
            "cuBLAS has no product of these types");
    require(!c.overlaps(a) && !c.overlaps(b), "a product's result overlaps a factor");
    require(handle->has_workspace || !queue_of(handle->stream)->captured,
            "a captured product would allocate its workspace");
    if ((handle->math & CUBLAS_TF32_TENSOR_OP_MATH) != 0) ++activity().irreproducible_calls;
    enqueue(handle->stream,
            [a, b, c, scale = *static_cast<const float*>(alpha),
             kept = *static_cast<const float*>(beta)] { gemm(scale, a, b, kept, c); });
  });
}
