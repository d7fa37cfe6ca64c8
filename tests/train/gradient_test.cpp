// Distributed training against the dense model, on graphs and partitions chosen to be awkward.
#include "model/local_weights.h"
#include "tests/support/dense_model.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"
#include "tests/support/mpi_test.h"
#include "tests/support/stacks.h"
#include "tests/support/test_run.h"

namespace halognn {
namespace {

// Checks two epochs, since the second finds the first's leftovers in every buffer.
std::vector<float> expect_like_dense_model(const WholeDataset& dataset,
                                           const Assignment& assignment,
                                           const Architecture& architecture,
                                           const Regularisation& regularisation) {
  const auto device = rank_device();
  TestRun run(*device, world(), shard_of(dataset, assignment, world().rank()), architecture,
              {regularisation});
  run.set_weights(initial_weights(architecture, 7));
  DenseModel dense(dataset, architecture, regularisation);
  for (Count epoch = 1; epoch <= 2; ++epoch) {
    const DenseResult expected = dense.run_epoch(run.weights(), epoch);
    EXPECT_NEAR(run.find_gradients(epoch), expected.loss, 1e-5 * std::max(expected.loss, 1.0));
    if (!expected.on_a_kink) {
      EXPECT_LT(relative_error(run.gradients(), expected.gradients), 1e-4);
    }
    run.step(epoch);
    run.evaluate();
    run.spoil_slots();
  }
  return run.weights();
}

TEST(Gradients, MatchOnAwkwardGraphs) {
  for (const auto& [name, graph] : awkward_graphs()) {
    const WholeDataset dataset = dataset_on(graph, 6, 3, false, 1);
    for (const std::string method : {"cover", "libra", "random"}) {
      for (const std::string model : {"gcn", "sage", "sage-gcn"}) {
        SCOPED_TRACE(fmt::format("{}, {}, {}", name, method, model));
        expect_like_dense_model(dataset, assignment_by(method, graph, world().size()),
                                stack_of(model, 3, 8, 6, 3), {.seed = 2});
      }
    }
  }
}

TEST(Gradients, MatchWithEdgeWeights) {
  for (const auto& [name, graph] : awkward_graphs()) {
    // The star then has the same edges both ways, but not the same weights.
    WholeDataset dataset = dataset_on(graph, 6, 3, false, 1);
    Random random(3);
    for (Count left = graph.size(); left > 0; --left)
      dataset.edges.weights.push_back(static_cast<float>(random.below(5)) / 2);
    for (const std::string method : {"cover", "random"}) {
      for (const std::string model : {"gcn", "sage"}) {
        SCOPED_TRACE(fmt::format("{}, {}, {}", name, method, model));
        expect_like_dense_model(dataset, assignment_by(method, graph, world().size()),
                                stack_of(model, 3, 8, 6, 3), {.seed = 2});
      }
    }
  }
}

TEST(Gradients, MatchForEveryOrderOfOperations) {
  const Graph graph = tangled_graph(60, 300, 4);
  const Assignment assignment = random_assignment(graph, world().size(), 5);
  for (const std::string model : {"gcn", "sage", "sage-gcn"}) {
    for (const Architecture& architecture : std::vector<Architecture>{
             stack_of(model, 1, 1, 9, 4, 0.3F), stack_of(model, 1, 1, 3, 7, 0.3F),
             stack_of(model, 2, 70, 5, 4, 0.3F), stack_of(model, 3, 6, 70, 66, 0.3F)}) {
      for (const unsigned variant : {0U, 1U, 2U, 3U}) {
        SCOPED_TRACE(
            fmt::format("{}, {} features, variant {}", model, architecture.features, variant));
        const bool sparse = variant % 2 == 1;
        const float input_dropout = variant < 2 ? 0 : 0.25F;
        expect_like_dense_model(
            dataset_on(graph, architecture.features, architecture.outputs(), sparse, 1), assignment,
            architecture, {input_dropout, 3});
      }
    }
  }
}

TEST(Gradients, MatchWhereFewNodesTrain) {
  const WholeDataset dataset =
      with_few_labels(dataset_on(tangled_graph(90, 140, 4), 5, 3, false, 1), 30);
  for (const std::string method : {"cover", "libra", "random"}) {
    for (const std::string model : {"gcn", "sage", "sage-gcn"}) {
      SCOPED_TRACE(fmt::format("{}, {}", method, model));
      expect_like_dense_model(dataset, assignment_by(method, dataset.graph, world().size()),
                              stack_of(model, 4, 8, 5, 3), {0.25F, 2});
    }
  }
}

TEST(Gradients, MatchWithAllTrainingNodesOnTheRoot) {
  WholeDataset dataset = dataset_on(tangled_graph(60, 300, 4), 5, 3, false, 1);
  std::vector<PartId> owners = random_assignment(dataset.graph, world().size(), 1).owners;
  for (Count row = 0; row < dataset.nodes.size(); ++row) {
    if (dataset.nodes.is_in(Split::train, row)) owners[row] = 0;
  }
  expect_like_dense_model(dataset,
                          assign(dataset.graph, {.parts = world().size(), .owners = owners}),
                          stack_of("sage", 2, 8, 5, 3), {});
}

TEST(Gradients, KeepTheirBitsWhenMessagesGoInPieces) {
  const WholeDataset dataset = dataset_on(tangled_graph(60, 300, 4), 5, 3, false, 1);
  const Assignment assignment = random_assignment(dataset.graph, world().size(), 1);
  const auto run = [&] {
    return expect_like_dense_model(dataset, assignment, stack_of("gcn", 3, 21, 5, 3), {});
  };
  const std::vector<float> whole = run();
  world().limit_message_bytes(64);
  EXPECT_EQ(run(), whole);
  world().limit_message_bytes(Count{1} << 30);
}

TEST(Layers, MatchAHandCalculationWithLoopsRepeatsAndUnreachedNodes) {
  WholeDataset dataset = dataset_on(
      graph_of(5, {{0, 1}, {0, 1}, {2, 1}, {1, 2}, {2, 2}, {2, 2}, {3, 0}}), 1, 1, false, 0);
  dataset.nodes.features = DenseMatrix{1, {1, 2, 4, 8, 16}};
  const std::map<std::string, std::vector<double>> outputs{
      {"gcn", {6.156854, 2.621320, 2.707107, 8, 16}},
      {"sage", {9, 4, 7.333333, 8, 16}},
      {"sage-gcn", {4.5, 2, 3.5, 8, 16}}};
  for (const auto& [name, expected] : outputs) {
    const auto device = rank_device();
    const Architecture architecture = stack_of(name, 1, 1, 1, 1);
    PlacedGraph graph(
        *device, world(),
        shard_of(dataset, random_assignment(dataset.graph, world().size(), 2), world().rank()),
        use_by(architecture));
    PlacedModel model(graph, architecture);
    std::vector<float> weights(weight_count(architecture), 1);
    weights[1] = 0;  // The bias.
    model.runner().set_weights(weights);
    const std::vector<float> logits = model.infer({.gives_logits = true}).logits;
    for (std::size_t vertex = 0; vertex < logits.size(); ++vertex) {
      EXPECT_NEAR(logits[vertex], expected[graph.dataset_rows()[vertex]], 1e-5) << name;
    }
  }
}

}  // namespace
}  // namespace halognn
