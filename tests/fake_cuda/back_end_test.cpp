// What the CUDA back end does with streams and memory, which only the fake can see.
#include <cstdlib>

#include "aggregate/cuda/sparse.h"
#include "device/open.h"
#include "model/local_weights.h"
#include "tests/fake_cuda/memory.h"
#include "tests/fake_cuda/streams.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"
#include "tests/support/test_run.h"

namespace halognn::gpu {
namespace {

std::unique_ptr<Device> fake_device(const DeviceOptions& options = {}) {
  return std::unique_ptr<Device>(halognn_open_gpu(&options, 0));
}

Adjacency two_loops(Device& device) {
  return device.adjacency({std::make_shared<Csr>(Csr{{0, 1, 2}, {0, 1}}), 2});
}

TEST(CudaBackEnd, HaloRowsCrossPinnedAndBesideInteriorWork) {
  const auto device = fake_device({.gpu_kernel = GpuKernel::cusparse});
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

TEST(CudaBackEnd, OnlyFastMathRoundsFactors) {
  for (const GpuMath math : {GpuMath::reproducible, GpuMath::fast}) {
    const auto device = fake_device({.gpu_math = math});
    const Matrix input = device->zero_matrix(2, 2);
    const Matrix output = device->zero_matrix(2, 2);
    const Floats weight = device->floats({1, 2, 3, 4});
    fake::activity() = {};
    device->submit(op::Aggregate{two_loops(*device), input, output});
    device->submit(op::Linear{{{input, {weight, 0, 4}}}, output});
    device->wait();
    EXPECT_EQ(fake::activity().irreproducible_calls, math == GpuMath::fast ? 1 : 0);
  }
}

TEST(CudaBackEnd, AnEpochIsOneGraphAndDownloadsOnlyItsLoss) {
  const WholeDataset dataset = dataset_on(tangled_graph(30, 120, 2), 6, 3, false, 1);
  const Architecture architecture{{{"sage", 9, 0.5F, Norm::batch}, {"gat", 8}, {"gcn", 3}}, 6};
  const auto device = fake_device();
  Communicator alone;
  TestRun run(*device, alone, shard_of(dataset, assignment_by("random", dataset.graph, 1), 0),
              architecture);
  run.set_weights(initial_weights(architecture, 7, run.graph().dataset_rows()));
  for (Count epoch = 1; epoch <= 4; ++epoch) {
    fake::activity() = {};
    run.find_gradients(epoch);
    run.step(epoch);
    EXPECT_GT(run.costs().aggregation_seconds, 0);
    EXPECT_EQ(fake::activity().downloaded_bytes, sizeof(float));
  }
  // The second is Adam's step, which waits until the host has seen that the loss is finite.
  EXPECT_EQ(fake::activity().launches, 2);
}

TEST(CudaBackEnd, ABufferOutlivesTheOperationsThatAreHeldBack) {
  const auto device = fake_device();
  const Matrix output = device->zero_matrix(1, 1);
  device->submit(op::CopyColumns{device->dense_matrix(1, 1, {3}), 0, output, 0, 1});
  const Count free = fake::free_memory();
  std::vector<float> found(1);
  device->download(output, found);
  EXPECT_EQ(found[0], 3);
  EXPECT_GT(fake::free_memory(), free);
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
  const Cusparse library(context);
  Room room;
  const MatrixView input = context.room_in(room, 3, 2);
  context.upload(input, std::vector<float>{1, 0, 10, 0, 100, 0});
  const MatrixView output = context.scratch(5, 2);
  context.set_to_zero(output);
  for (const Count band_entries : {1, 2, 3, 7}) {
    Sparse sparse(context, matrix, band_entries);
    sparse.multiply_by(library, input, output, false);
    sparse.multiply(input, output, true);
    std::vector<float> sums(5);
    context.download(output.column_range(0, 1), sums);
    EXPECT_THAT(sums, testing::ElementsAre(642, 0, 800, 100, 1412)) << band_entries;
  }
}

}  // namespace
}  // namespace halognn::gpu
