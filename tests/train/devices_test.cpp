// Several epochs on the rank's device, against a CPU. A GPU replays the later ones as a graph.
#include "model/local_weights.h"
#include "tests/support/expect.h"
#include "tests/support/mpi_test.h"
#include "tests/support/serial_check.h"
#include "tests/support/test_run.h"

namespace halognn {
namespace {

std::vector<double> losses_on(Device& device, const WholeDataset& dataset, const LayerSpec& spec) {
  LayerSpec last = spec;
  last.width = 3;
  const Architecture architecture{
      {spec, spec, last}, width_of(dataset.nodes.features), 3, dataset.edges.features.columns};
  const Assignment parts = assignment_by("random", dataset.graph, world().size());
  TestRun run(device, world(), shard_of(dataset, parts, world().rank()), architecture,
              {.regularisation = {0.1F, 5}, .optimiser = {.learning_rate = 0.0003}});
  run.set_weights(initial_weights(architecture, 7, run.graph().dataset_rows()));
  std::vector<double> losses;
  for (Count epoch = 1; epoch <= 4; ++epoch) {
    losses.push_back(run.find_gradients(epoch));
    run.step(epoch);
    device.seconds_in(Phase::dense);
  }
  return losses;
}

TEST(Devices, FollowACpuInBothPrecisions) {
  const Graph graph = tangled_graph(30, 900, 3);
  using enum Nonlinearity;
  // The first is too wide for one team of a GPU's threads to hold a row.
  const std::vector<LayerSpec> specs{{"gcn", 260, 0.2F, Norm::layer, relu, SkipKind::identity},
                                     {"sage", 41, 0.2F, Norm::batch, gelu, SkipKind::linear},
                                     {.width = 12, .norm = Norm::layer, .aggregator = Reducer::max},
                                     {.type = "gat", .width = 24, .activation = elu, .heads = 2},
                                     {.type = "gatv2", .width = 16, .heads = 2},
                                     {.type = "rgcn", .width = 9, .bases = 2}};
  for (bool sparse = false; const LayerSpec& spec : specs) {
    SCOPED_TRACE(fmt::format("{} of {}", spec.type, spec.width));
    const WholeDataset dataset = rich_dataset(graph, 10, 2, std::exchange(sparse, !sparse));
    const std::vector<double> expected = losses_on(*open_device({}, 0), dataset, spec);
    EXPECT_LT(relative_error(losses_on(*rank_device(), dataset, spec), expected), 1e-4);
    EXPECT_LT(relative_error(losses_on(*rank_device(Precision::mixed), dataset, spec), expected),
              tolerance_for(Precision::mixed));
  }
}

}  // namespace
}  // namespace halognn
