// The planner's passes that save work and memory: demand, packing and slabs.
#include "model/local_weights.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/mpi_test.h"
#include "tests/support/serial_check.h"
#include "tests/support/stacks.h"
#include "tests/support/test_run.h"

namespace halognn {
namespace {

using testing::HasSubstr;

Shard own_shard(const WholeDataset& dataset) {
  return shard_of(dataset, random_assignment(dataset.graph, world().size(), 1), world().rank());
}

TEST(Demand, KeepsTheLossAndItsSlopes) {
  const WholeDataset dataset = with_few_labels(rich_dataset(tangled_graph(70, 110, 2), 4), 25);
  for (const std::string type : {"sage", "linear", "gin", "gat", "rgcn"}) {
    for (const Norm norm : {Norm::none, Norm::layer, Norm::batch}) {
      SCOPED_TRACE(fmt::format("{}, norm {}", type, static_cast<int>(norm)));
      const LayerSpec spec{type,
                           5,
                           0.2F,
                           norm,
                           Nonlinearity::relu,
                           norm == Norm::layer ? SkipKind::identity : SkipKind::none};
      expect_like_serial_model(dataset, {spec, {"sage", 5, 0.2F}, spec});
    }
  }
}

std::vector<float> logits_at(const std::vector<LocalId>& vertices, PlacedModel& model) {
  const Inferred inferred = model.infer({.gives_logits = true});
  const Outputs outputs = model.outputs_of(inferred);
  std::vector<float> chosen;
  for (const LocalId vertex : vertices)
    std::ranges::copy(outputs.logits_of(outputs.row_of(vertex)), std::back_inserter(chosen));
  return chosen;
}

// The reference device holds every value whole, and a model that only predicts has every row.
std::string expect_like_plain_plan(const WholeDataset& dataset, const Architecture& architecture) {
  const auto device = rank_device();
  const auto plain_device = open_device({.kernel = "reference"}, 0);
  const Shard shard = own_shard(dataset);
  TestRun run(*device, world(), shard, architecture, {seeded});
  TestRun plain(*plain_device, world(), shard, architecture, {seeded});
  PlacedGraph graph(*plain_device, world(), shard, use_by(architecture));
  PlacedModel predictor(graph, architecture);
  const std::vector<float> weights = initial_weights(architecture, 7, graph.dataset_rows());
  for (PlacedModel* model : {&run.model(), &plain.model(), &predictor})
    model->runner().set_weights(weights);

  run.find_gradients(1);
  run.spoil_slots();
  const Evaluation scores = run.evaluate().value();
  const Evaluation plain_scores = plain.evaluate().value();
  EXPECT_EQ(scores.test.correct, plain_scores.test.correct);
  EXPECT_NEAR(scores.valid_loss.value(), plain_scores.valid_loss.value(), 1e-4);
  const std::vector<LocalId> scored = run.graph().routes().demand().members({Goal::scores, 0});
  EXPECT_LT(relative_error(logits_at(scored, run.model()), logits_at(scored, predictor)), 1e-5);
  run.spoil_slots();
  EXPECT_NEAR(run.find_gradients(2), plain.find_gradients(2), 1e-4);
  EXPECT_LT(relative_error(run.gradients(), plain.gradients()), 1e-4);
  return device->packs() ? run.model().plan_text() : "";
}

WholeDataset with_classes(WholeDataset dataset, Count classes) {
  dataset.class_names = numbered_names(classes);
  return dataset;
}

void expect_wide_stack(const WholeDataset& dataset, const LayerSpec& spec, const char* step) {
  const Count classes = std::ssize(dataset.class_names);
  const std::string plan = expect_like_plain_plan(
      dataset, uniform_architecture(spec, 3, width_of(dataset.nodes.features), classes));
  if (!plan.empty()) {
    EXPECT_THAT(plan, HasSubstr(step));
  }
}

TEST(Layouts, KeepEveryResultOfWideLayers) {
  const WholeDataset all = with_classes(dataset_on(tangled_graph(140, 260, 3), 9, 3, false, 1), 65);
  for (const WholeDataset& dataset : {all, with_few_labels(all, 40)}) {
    for (const std::string type : {"sage", "gcn", "gin"}) {
      SCOPED_TRACE(type);
      expect_wide_stack(dataset, {type, 70, 0.4F}, "use 1 columns of logits");
    }
    expect_wide_stack(dataset, {"sage", 66, 0, Norm::none, Nonlinearity::relu, SkipKind::identity},
                      "pack");
    expect_wide_stack(dataset, {"sage", 66, 0.3F, Norm::batch}, ", pack");
    expect_wide_stack(
        dataset, {"gcn", 66, 0.3F, Norm::layer, Nonlinearity::relu, SkipKind::identity}, ", pack");
  }
  expect_wide_stack(with_few_labels(all, 40), {"sage", 64, 0.5F}, "within 1 hop");
}

// Two hops reach every vertex, and one reaches few.
TEST(Layouts, KeepTheResultsOfASumBeforeItsProduct) {
  std::vector<Edge> edges;
  for (GlobalId vertex = 0; vertex < 150; ++vertex)
    edges.insert(edges.end(), {{vertex, 0}, {0, vertex}, {vertex, 7 * vertex % 150}});
  const WholeDataset dataset =
      with_few_labels(dataset_on(graph_of(150, edges), 9, 3, false, 1), 50);
  expect_wide_stack(dataset, {"sage", 70, 0.5F}, "put back 6 columns");
  expect_wide_stack(dataset, {"gcn", 70, 0.2F, Norm::layer, Nonlinearity::relu, SkipKind::identity},
                    "put back 6 columns");
}

TEST(Layouts, KeepTheSumOfWideFeatures) {
  const Graph graph = tangled_graph(30, 90, 3);
  expect_wide_stack(dataset_on(graph, 140, 3, false, 1), {"gcn", 65, 0.5F}, "put back 12 columns");
  expect_wide_stack(dataset_on(graph, 140, 3, true, 1), {"sage", 65, 0.5F}, ", pack");
}

TEST(Layouts, KeepEveryResultOnEveryCpu) {
  const WholeDataset dataset = dataset_on(tangled_graph(420, 900, 3), 9, 3, false, 1);
  on_each_instruction_set([&] {
    expect_wide_stack(with_few_labels(dataset, 9), {"sage", 70, 0.5F}, "pack");
    expect_wide_stack(dataset, {"sage", 70, 0.5F}, "[64:70]");
    expect_wide_stack(
        dataset, {"gcn", 66, 0.3F, Norm::layer, Nonlinearity::relu, SkipKind::identity}, ", pack");
  });
}

// Its backward sum then shares the forward one's edges, and skips those of other vertices.
TEST(Demand, KeepsTheSlopesOfADenseUndirectedGraph) {
  std::vector<Edge> edges;
  for (GlobalId at = 0; at < GlobalId{80} * 80; ++at) {
    if ((at / 80) * (at % 80) % 11 != 1) edges.emplace_back(at / 80, at % 80);
  }
  WholeDataset dataset = dataset_on(graph_of(80, edges), 3, 3, false, 1);
  for (Count row = 0; row < 80; ++row) {
    dataset.nodes.splits[row] =
        static_cast<std::uint8_t>(row % 3 == 0 ? Split::valid : Split::train);
    dataset.nodes.labels[row] = narrow<std::int32_t>(row % 2);
  }
  expect_like_serial_model(dataset, {{"sage", 4, 0.2F}, {"sage"}});
}

}  // namespace
}  // namespace halognn
