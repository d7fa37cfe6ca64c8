// The fake proves nothing unless it refuses what a GPU would, or might.
#include <cublas_v2.h>

#include "aggregate/cuda/sparse.h"
#include "dense/cuda/elementwise.h"
#include "tests/fake_cuda/nccl.h"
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
    context.launch({2, 2}, PlaceEntries{unpadded(values.span(), 2), input});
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
    return cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_T, rows, 3, 2, &one, factor, CUDA_R_32F,
                        leading, factor, CUDA_R_32F, 3, &one, output, CUDA_R_32F, 3,
                        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS;
  };
  EXPECT_TRUE(accepted(3, 3, result));
  EXPECT_FALSE(accepted(3, 2, result));
  EXPECT_FALSE(accepted(3, 4, result));
  EXPECT_FALSE(accepted(0, 3, result));
  EXPECT_FALSE(accepted(3, 3, &one));
  cublasDestroy(handle);
}

// Two ranks in one process. The first only sends, so it need not wait for the second.
class FakeNccl : public testing::Test {
 protected:
  FakeNccl() {
    Nccl::UniqueId id{};
    ncclGetUniqueId(&id);
    for (int rank = 0; rank < 2; ++rank) ncclCommInitRank(&ranks.at(rank), 2, id, rank);
    ncclGroupStart();
    ncclSend(values.span().data, 8, Nccl::bytes, 1, ranks[0], stream);
    ncclGroupEnd();
  }
  ~FakeNccl() override {
    for (FakeNcclRank* rank : ranks) ncclCommAbort(rank);
  }

  bool second_succeeds() {
    context.stream().synchronise();
    int status = 0;
    ncclCommGetAsyncError(ranks[1], &status);
    return status == 0;
  }
  bool receives(std::size_t bytes) {
    ncclGroupStart();
    ncclRecv(values.span().data + 2, bytes, Nccl::bytes, 0, ranks[1], stream);
    return ncclGroupEnd() == 0 && second_succeeds();
  }

  Context context;
  cudaStream_t stream = context.stream().get();
  Array<float> values = context.copy_of<float>(std::vector<float>{1, 2, 0, 0, 0, 0});
  std::array<FakeNcclRank*, 2> ranks{};
};

TEST_F(FakeNccl, DeliversAMatchingMessageOnlyInAGroup) {
  EXPECT_NE(ncclRecv(values.span().data, 8, Nccl::bytes, 0, ranks[1], stream), 0);
  EXPECT_TRUE(receives(8));
  std::vector<float> seen(6);
  context.download<float>(values.span(), seen);
  EXPECT_THAT(seen, ElementsAre(1, 2, 1, 2, 0, 0));
}

TEST_F(FakeNccl, RefusesAnotherCount) { EXPECT_FALSE(receives(12)); }

TEST_F(FakeNccl, RefusesAnotherOrder) {
  ncclAllGather(values.span().data, values.span().data + 2, 8, Nccl::bytes, ranks[1], stream);
  EXPECT_FALSE(second_succeeds());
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
