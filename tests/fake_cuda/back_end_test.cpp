// What the CUDA back end does with streams and memory, which only the fake can see.
#include <cstdlib>

#include "aggregate/cuda/sparse.h"
#include "device/open.h"
#include "tests/fake_cuda/memory.h"
#include "tests/fake_cuda/streams.h"
#include "tests/support/expect.h"

namespace halognn::gpu {
namespace {

std::unique_ptr<Device> fake_device(GpuMath math = GpuMath::reproducible) {
  return std::unique_ptr<Device>(halognn_open_cuda(math, 0));
}

Adjacency two_loops(Device& device) {
  return device.adjacency({std::make_shared<Csr>(Csr{{0, 1, 2}, {0, 1}}), 2});
}

TEST(CudaBackEnd, HaloRowsCrossPinnedAndBesideInteriorWork) {
  const auto device = fake_device(GpuMath::fast);
  const Matrix input = device->zero_matrix(2, 8);
  const Matrix output = device->zero_matrix(2, 8);
  const Matrix incoming = device->zero_matrix(2, 8);
  const Adjacency interior = two_loops(*device);
  const Mailbox outbox = device->mailbox(64);
  const Mailbox inbox = device->mailbox(64);
  fake::activity() = {};
  device->submit(op::EncodeRows{input, {Wire::bf16}, outbox});
  device->submit(op::Aggregate{interior, input, output});
  EXPECT_FALSE(device->is_ready(outbox));
  device->contents(outbox);
  device->submit(op::DecodeRows{inbox, Wire::bf16, incoming});
  device->contents(inbox);
  EXPECT_EQ(fake::activity().sparse_products, 0);
  EXPECT_EQ(fake::activity().pinned_bytes, 2 * 32);
  EXPECT_EQ(fake::activity().pageable_bytes, 0);
  device->wait();
  EXPECT_EQ(fake::activity().sparse_products, 1);
}

TEST(CudaBackEnd, OnlyFastMathMayVary) {
  for (const GpuMath math : {GpuMath::reproducible, GpuMath::fast}) {
    const auto device = fake_device(math);
    const Matrix input = device->zero_matrix(2, 2);
    const Matrix output = device->zero_matrix(2, 2);
    const Floats weight = device->floats({1, 2, 3, 4});
    fake::activity() = {};
    device->submit(op::Aggregate{two_loops(*device), input, output});
    device->submit(op::Linear{{{input, {weight, 0, 4}}}, output});
    device->wait();
    EXPECT_EQ(fake::activity().irreproducible_calls, math == GpuMath::fast ? 2 : 0);
  }
}

TEST(CudaBackEnd, RunningOutCountsEveryBufferThatWasAskedFor) {
  setenv("FAKE_CUDA_MEMORY", "3145728", 1);
  {
    const auto device = fake_device();
    std::vector<Matrix> matrices(5);
    for (Matrix& matrix : matrices) matrix = device->zero_matrix(1024, 512);
    device->upload(matrices[4], std::vector<float>(Count{1024} * 512));
    EXPECT_THAT(refusal([&] { device->wait(); }),
                testing::HasSubstr("needs at least 10.0 MiB, and 3.0 MiB is free"));
  }
  EXPECT_EQ(fake::free_memory(), fake::total_memory());
  unsetenv("FAKE_CUDA_MEMORY");
}

TEST(CudaBackEnd, AMatrixInBandsActsAsOne) {
  const SparseMatrix matrix{3, {0, 3, 3, 4, 5, 7}, {0, 1, 2, 2, 1, 0, 2}, {1, 2, 3, 4, 5, 6, 7}};
  Context context;
  Cusparse library(context, false);
  const auto inputs =
      context.copy_of<float>(std::vector<float>{1, 0, 0, 0, 10, 0, 0, 0, 100, 0, 0, 0});
  const MatrixView input{inputs.span().data, 3, 2, 4};
  const MatrixView output = context.scratch(5, 2);
  context.set_to_zero(output);
  for (const Count band_entries : {1, 2, 3, 7}) {
    Sparse sparse(library, matrix, band_entries);
    sparse.multiply(input, output, false);
    sparse.multiply_in_order(input, output, true);
    std::vector<float> sums(5);
    context.download(output.column_range(0, 1), sums);
    EXPECT_THAT(sums, testing::ElementsAre(642, 0, 800, 100, 1412)) << band_entries;
  }
}

}  // namespace
}  // namespace halognn::gpu
