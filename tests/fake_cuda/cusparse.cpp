// The calls of cuSPARSE that the back end makes, for float32 row-major products with 32-bit
// indices.
#include <cusparse.h>

#include <algorithm>

#include "tests/fake_cuda/memory.h"
#include "tests/fake_cuda/streams.h"
#include "tests/fake_cuda/violation.h"

using halognn::Count;
using namespace halognn::fake;

struct cusparseContext {
  cudaStream_t stream = nullptr;
};

struct cusparseDnMatDescr {
  Count rows;
  Count columns;
  Count stride;
  const void* address;

  [[nodiscard]] float* values() const {
    return values_at<float>(address, extent(rows, columns, stride));
  }
};

struct cusparseSpMatDescr {
  Count rows;
  Count columns;
  Count entries;
  const void* row_offsets;
  const void* indices;
  const void* values;

  [[nodiscard]] std::vector<Count> offsets() const {
    const auto* stored = values_at<std::int32_t>(row_offsets, rows + 1);
    std::vector<Count> starts(stored, stored + rows + 1);
    require(std::ranges::is_sorted(starts), "the entries are not in the order of their rows");
    require(starts.front() == 0 && starts.back() == entries, "the rows do not cover the entries");
    return starts;
  }
};

namespace {

template <class Work>
cusparseStatus_t sparse_call(Work work) {
  return guarded(CUSPARSE_STATUS_INVALID_VALUE, work);
}

cusparseSpMatDescr_t checked_sparse(const cusparseSpMatDescr& matrix,
                                    cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                    cudaDataType type) {
  require(
      index_type == CUSPARSE_INDEX_32I && base == CUSPARSE_INDEX_BASE_ZERO && type == CUDA_R_32F,
      "a sparse operand is not float32 with 32-bit indices from zero");
  require(matrix.entries <= matrix.rows * matrix.columns, "there are more entries than cells");
  require(matrix.entries < (Count{1} << 31) - 128, "there are too many entries");
  values_at<std::int32_t>(matrix.row_offsets, matrix.rows + 1);
  values_at<std::int32_t>(matrix.indices, matrix.entries);
  values_at<float>(matrix.values, matrix.entries);
  return new cusparseSpMatDescr(matrix);
}

// A product's arguments, checked and copied, since descriptors may go before it runs.
struct SparseProduct {
  SparseProduct(cusparseOperation_t op_a, cusparseOperation_t op_b,
                const cusparseSpMatDescr& sparse, const cusparseDnMatDescr& input,
                const cusparseDnMatDescr& output, cudaDataType type, cusparseSpMMAlg_t algorithm)
      : a(sparse), b(input), c(output), workspace_bytes(16 + a.entries + c.columns) {
    require(op_a == CUSPARSE_OPERATION_NON_TRANSPOSE && op_b == op_a, "an operand is transposed");
    require(algorithm == CUSPARSE_SPMM_CSR_ALG2, "the algorithm does not suit the format");
    require(type == CUDA_R_32F, "the compute type is not float32");
    require(a.rows == c.rows && a.columns == b.rows && b.columns == c.columns,
            "shapes do not match");
    require(a.entries > 0, "the sparse operand is empty");
    require(b.address != c.address, "the result is a factor");
  }

  void run(float alpha, float beta) const {
    const std::vector<Count> offsets = a.offsets();
    const auto* indices = values_at<std::int32_t>(a.indices, a.entries);
    const float* values = values_at<float>(a.values, a.entries);
    const float* input = b.values();
    float* output = c.values();
    require(std::all_of(indices, indices + a.entries,
                        [&](Count index) { return index >= 0 && index < a.columns; }),
            "a column index is out of range");
    for (Count row = 0; row < c.rows; ++row) {
      for (Count column = 0; column < c.columns; ++column) {
        double sum = 0;
        for (Count at = offsets[row]; at < offsets[row + 1]; ++at)
          sum += double{values[at]} * input[indices[at] * b.stride + column];
        float& entry = output[row * c.stride + column];
        entry = static_cast<float>(alpha * sum + (beta == 0 ? 0 : beta * entry));
      }
    }
    ++activity().sparse_products;
  }

  cusparseSpMatDescr a;
  cusparseDnMatDescr b;
  cusparseDnMatDescr c;
  Count workspace_bytes;
};

}  // namespace

const char* cusparseGetErrorString(cusparseStatus_t /*status*/) { return "a call broke a rule"; }

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  return sparse_call([&] { *handle = new cusparseContext; });
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
  return sparse_call([&] { delete handle; });
}

cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t streamId) {
  return sparse_call([&] { handle->stream = streamId; });
}

cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t* dnMatDescr, int64_t rows, int64_t cols,
                                     int64_t ld, void* values, cudaDataType valueType,
                                     cusparseOrder_t order) {
  return sparse_call([&] {
    require(valueType == CUDA_R_32F && order == CUSPARSE_ORDER_ROW,
            "a dense operand is not row-major float32");
    require(rows > 0 && cols > 0, "a dense operand is empty");
    require(ld >= cols, "a leading dimension is less than the columns");
    require(cols > 1 || ld == 1, "the stride of a single column may be ignored");
    // Some releases give wrong results for a matrix that starts off a 16-byte boundary.
    storage_of(values, extent(rows, cols, ld) * sizeof(float), 16);
    *dnMatDescr = new cusparseDnMatDescr{rows, cols, ld, values};
  });
}

cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t dnMatDescr) {
  return sparse_call([&] { delete dnMatDescr; });
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                   int64_t nnz, void* csrRowOffsets, void* csrColInd,
                                   void* csrValues, cusparseIndexType_t csrRowOffsetsType,
                                   cusparseIndexType_t csrColIndType, cusparseIndexBase_t idxBase,
                                   cudaDataType valueType) {
  return sparse_call([&] {
    require(csrRowOffsetsType == csrColIndType, "offsets and indices differ in width");
    *spMatDescr = checked_sparse({rows, cols, nnz, csrRowOffsets, csrColInd, csrValues},
                                 csrColIndType, idxBase, valueType);
  });
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t spMatDescr) {
  return sparse_call([&] { delete spMatDescr; });
}

cusparseStatus_t cusparseSpMM_bufferSize(cusparseHandle_t /*handle*/, cusparseOperation_t opA,
                                         cusparseOperation_t opB, const void* /*alpha*/,
                                         cusparseConstSpMatDescr_t matA,
                                         cusparseConstDnMatDescr_t matB, const void* /*beta*/,
                                         cusparseDnMatDescr_t matC, cudaDataType computeType,
                                         cusparseSpMMAlg_t alg, size_t* bufferSize) {
  return sparse_call([&] {
    *bufferSize = SparseProduct(opA, opB, *matA, *matB, *matC, computeType, alg).workspace_bytes;
  });
}

cusparseStatus_t cusparseSpMM(cusparseHandle_t handle, cusparseOperation_t opA,
                              cusparseOperation_t opB, const void* alpha,
                              cusparseConstSpMatDescr_t matA, cusparseConstDnMatDescr_t matB,
                              const void* beta, cusparseDnMatDescr_t matC, cudaDataType computeType,
                              cusparseSpMMAlg_t alg, void* externalBuffer) {
  return sparse_call([&] {
    const SparseProduct product(opA, opB, *matA, *matB, *matC, computeType, alg);
    ++activity().irreproducible_calls;
    enqueue(handle->stream, [=, scale = *static_cast<const float*>(alpha),
                             kept = *static_cast<const float*>(beta)] {
      std::fill_n(storage_of(externalBuffer, product.workspace_bytes, 16), product.workspace_bytes,
                  std::byte{0});
      product.run(scale, kept);
    });
  });
}
