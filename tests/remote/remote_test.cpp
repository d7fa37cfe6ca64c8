#include "model/local_weights.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"
#include "tests/support/mpi_test.h"
#include "tests/support/test_run.h"
#include "train/epoch_loop.h"

namespace halognn {
namespace {

class Remote : public testing::Test {
 protected:
  void SetUp() override {
    if (server_connection() == nullptr) GTEST_SKIP() << "the job has no server";
  }
  static Count traffic() { return server_connection()->traffic_bytes(); }
};

TEST_F(Remote, AnEpochOfOneClientTakesTwoRoundTripsOnAGraphOfAnySize) {
  if (world().size() > 1) GTEST_SKIP() << "several clients exchange rows";
  for (const LayerSpec& layer : {LayerSpec{"sage", 8, 0.5, Norm::batch}, LayerSpec{"gat", 8}}) {
    std::vector<Count> bytes;
    for (const Count nodes : {30, 600}) {
      const WholeDataset dataset = dataset_on(tangled_graph(nodes, 5 * nodes, 1), 4, 3, false, 1);
      const Architecture architecture = uniform_architecture(layer, 3, 4, 3);
      const auto device = rank_device();
      TestRun run(*device, world(), shard_of(dataset, assign(dataset.graph, {}), 0), architecture);
      run.set_weights(initial_weights(architecture, 0, {}));
      EpochLoop loop(world(), run, {.epochs = 9, .eval_every = 0}, find_metric("accuracy"), {});
      loop.run_epoch([] { return Votes{}; });
      const Count trips = server_connection()->round_trips();
      const Count before = traffic();
      loop.run_epoch([] { return Votes{}; });
      EXPECT_EQ(server_connection()->round_trips() - trips, 2);
      bytes.push_back(traffic() - before);
    }
    EXPECT_EQ(bytes[0], bytes[1]);
  }
}

TEST_F(Remote, SharedEdgesTravelOnce) {
  const auto device = rank_device();
  const auto edges = std::make_shared<Csr>(Csr{{0, 100'000}, std::vector<LocalId>(100'000)});
  Adjacency first = device->adjacency({edges, 1});
  const Count before = traffic();
  const Adjacency halved = device->adjacency({edges, 1, Scales({0.5})});
  EXPECT_LT(traffic() - before, 1000);
  first = {};
  const Matrix input = device->zero_matrix(1, 1);
  const Matrix output = device->zero_matrix(1, 1);
  std::vector<float> value{1};
  device->upload(input, value);
  device->submit(op::Aggregate{halved, input, output});
  device->download(output, value);
  EXPECT_EQ(value[0], 50'000);
}

TEST_F(Remote, AnArrayOfManyMessagesComesBackWholeWhilePeersWait) {
  const auto device = rank_device();
  Random random(world().rank());
  std::vector<std::int64_t> values(1'100'000);
  for (std::int64_t& value : values) value = random.below(Count{1} << 60);
  const Integers buffer = device->integers(values);
  std::vector<std::int64_t> found(values.size());
  for (Count rank = world().size() - 1; rank >= 0; --rank) {
    world().together([&] {
      if (rank == world().rank()) device->download(buffer, found);
    });
  }
  EXPECT_TRUE(found == values);
}

TEST_F(Remote, AFailureSurfacesAtTheNextWaitAndSparesTheNextDevice) {
  {
    const auto device = rank_device();
    device->submit(op::SumColumns{{77}});
    const Floats later = device->floats({1});
    EXPECT_THAT([&] { device->wait(); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("the server on")));
    EXPECT_THROW(device->wait(), std::runtime_error);
  }
  EXPECT_NO_THROW(rank_device()->wait());
}

}  // namespace
}  // namespace halognn
