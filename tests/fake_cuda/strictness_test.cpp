// The fake proves nothing unless it refuses what a GPU would, or might.
#include <cublas_v2.h>

#include "aggregate/cuda/sparse.h"
#include "dense/cuda/elementwise.h"
#include "tests/support/expect.h"

namespace halognn::gpu {
namespace {

using testing::ElementsAre;
using testing::IsNan;

TEST(FakeCuda, PoisonsFreshMemoryAndDefersWork) {
  Context context;
  const auto fresh = context.allocator().array<float>(2);
  std::vector<float> seen{1, 2};
  check(cudaMemcpyAsync(seen.data(), fresh.span().data, 8, cudaMemcpyDeviceToHost,
                        context.stream().get()));
  Stream().synchronise();
  EXPECT_THAT(seen, ElementsAre(1, 2));
  context.stream().synchronise();
  EXPECT_THAT(seen, ElementsAre(IsNan(), IsNan()));
}

TEST(FakeCudaDeathTest, TheHostCannotReadGpuMemory) {
  Context context;
  const auto values = context.allocator().array<float>(1);
  const volatile float* address = values.span().data;
  EXPECT_DEATH(std::ignore = *address > 0, "");
}

TEST(FakeCudaDeathTest, AKernelCannotLeaveItsAllocations) {
  Context context;
  const auto values = context.allocator().array<float>(4);
  std::vector<float> on_host(4);
  // NOLINTNEXTLINE(bugprone-exception-escape): that is the death to expect.
  const auto copy_from = [&](const MatrixView& input) noexcept {
    context.launch({2, 2}, CopyEntries{input, unpadded(values.span(), 2), false});
    context.stream().synchronise();
  };
  EXPECT_DEATH(copy_from({on_host.data(), 2, 2, 2}), "a host pointer");
  EXPECT_DEATH(copy_from({values.span().data, 2, 2, 3}), "outside every live allocation");
}

TEST(FakeCuda, RefusesBadProducts) {
  Context context;
  const auto factors = context.copy_of<float>(std::vector<float>(6));
  const auto results = context.copy_of<float>(std::vector<float>(9));
  float* factor = factors.span().data;
  float* result = results.span().data;
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  cublasSetStream(handle, context.stream().get());
  float one = 1;
  const auto accepted = [&](int rows, int leading, float* output) {
    return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, rows, 3, 2, &one, factor, leading, factor,
                       3, &one, output, 3) == CUBLAS_STATUS_SUCCESS;
  };
  EXPECT_TRUE(accepted(3, 3, result));
  EXPECT_FALSE(accepted(3, 2, result));
  EXPECT_FALSE(accepted(3, 4, result));
  EXPECT_FALSE(accepted(0, 3, result));
  EXPECT_FALSE(accepted(3, 3, &one));
  cublasDestroy(handle);
}

TEST(FakeCuda, RefusesBadSparseOperands) {
  Context context;
  const auto memory = context.allocator().array<float>(16);
  void* data = memory.span().data;
  const auto accepted = [&](Count entries, cusparseIndexType_t offsets, void* values) {
    cusparseSpMatDescr_t matrix = nullptr;
    cusparseCreateCsr(&matrix, 2, 2, entries, data, data, values, offsets, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    const Unique<cusparseSpMatDescr_t, cusparseDestroySpMat> owned(matrix);
    return owned != nullptr;
  };
  EXPECT_TRUE(accepted(4, CUSPARSE_INDEX_32I, data));
  EXPECT_FALSE(accepted(5, CUSPARSE_INDEX_32I, data));
  EXPECT_FALSE(accepted(4, CUSPARSE_INDEX_64I, data));
  EXPECT_FALSE(accepted(4, CUSPARSE_INDEX_32I, nullptr));
}

}  // namespace
}  // namespace halognn::gpu
