// Formulas across ranks, against the serial model, and runs that share one placed graph.
#include "model/local_weights.h"
#include "tests/support/expect.h"
#include "tests/support/mpi_test.h"
#include "tests/support/serial_check.h"
#include "tests/support/stacks.h"
#include "tests/support/test_run.h"

namespace halognn {
namespace {

// The features are dense, sparse and densified, sparse throughout, or learned rows, in turn. Some
// runs have so few labels that rows are left out, and some are so wide that values are packed.
void expect_random_formulas_to_match(Count first_seed, Count seeds) {
  constexpr Count nodes = 24;
  for (Count seed = first_seed; seed < first_seed + seeds; ++seed) {
    Random random(seed);
    const Count features = std::array<Count, 4>{4, 5, 9, 0}[seed % 4];
    const bool has_few_labels = seed % 5 < 2;
    WholeDataset dataset = rich_dataset(tangled_graph(nodes, has_few_labels ? 30 : 80, seed),
                                        features, 0, features > 4);
    if (has_few_labels) dataset = with_few_labels(dataset, 12);
    const Count narrowest = seed % 7 == 6 ? 64 : 4;
    std::vector<Count> stages{features == 0 ? nodes : features};
    std::vector<LayerSpec> layers;
    std::vector<DrawnFormula> formulas;
    std::string trace = fmt::format("seed {}", seed);
    for (Count left = 1 + random.below(3); left > 0; --left) {
      const Count width = left == 1 ? 3 : narrowest + random.below(2);
      formulas.push_back(draw_formula(random, stages, width, seed % 4 >= 2));
      layers.push_back({.type = "formula",
                        .width = width,
                        .dropout = random.below(3) == 0 ? 0 : 0.25F,
                        .norm = static_cast<Norm>(random.below(2) * random.below(3)),
                        .activation = static_cast<Nonlinearity>(random.below(2) * random.below(6)),
                        .skip = random.below(4) == 0 ? SkipKind::identity : SkipKind::none,
                        .formula = formulas.back().text});
      stages.push_back(width);
      trace += "\n--\n" + formulas.back().text;
    }
    SCOPED_TRACE(trace);
    const float input_dropout = features > 0 && random.below(3) == 0 ? 0.25F : 0;
    expect_like_serial_model(dataset, layers, {input_dropout, 4},
                             seed % 3 == 0 ? "cover" : "random", formulas);
  }
}

// HALOGNN_TEST_FORMULAS asks for a longer search.
TEST(RandomFormulas, MatchTheSerialModelAndItsFiniteDifferences) {
  const char* wanted = std::getenv("HALOGNN_TEST_FORMULAS");
  expect_random_formulas_to_match(0, wanted == nullptr ? 48 : std::stoll(wanted));
}

std::vector<double> losses_of(Run& run, const Architecture& architecture) {
  run.set_weights(initial_weights(architecture, 1, run.graph().dataset_rows()));
  std::vector<double> losses;
  for (Count epoch = 1; epoch <= 4; ++epoch) {
    losses.push_back(run.find_gradients(epoch));
    run.step(epoch);
    losses.push_back(run.evaluate().value().valid_loss.value_or(0));
  }
  return losses;
}

TEST(APlacedGraph, GivesEachRunTheBitsThatItGetsAlone) {
  const ExchangeOptions delayed{ExchangeMode::delayed, 2, false, Wire::int8};
  const std::vector<std::pair<Architecture, RunSettings>> runs{
      {stack_of("sage", 3, 6, 5, 3), {.regularisation = {0, 1}, .exchange = delayed}},
      {stack_of("sage", 3, 6, 5, 3), {.regularisation = {0, 2}, .exchange = delayed}},
      {stack_of("gcn", 2, 4, 5, 3), {.regularisation = {0.2F, 3}}},
      {stack_of("gat", 2, 4, 5, 3), {}},
      {uniform_architecture({.width = 4, .aggregator = Reducer::max}, 2, 5, 3), {}},
      {stack_of("sage", 2, 8, 5, 3), {.exchange = {.wire = Wire::int8}}}};
  for (const bool sparse : {false, true}) {
    const WholeDataset dataset = dataset_on(tangled_graph(60, 300, 4), 5, 3, sparse, 1);
    const Shard shard =
        shard_of(dataset, random_assignment(dataset.graph, world().size(), 1), world().rank());
    const auto device = rank_device();
    PlacedGraph graph(*device, world(), shard, {{true, true}, false, true});
    // The first outlives the others, and runs last.
    halognn::Run first(graph, runs[0].first, runs[0].second);
    for (std::size_t at = runs.size(); at-- > 0;) {
      const auto& [architecture, settings] = runs[at];
      std::optional<halognn::Run> later;
      if (at > 0) later.emplace(graph, architecture, settings);
      const std::vector<double> shared = losses_of(later ? *later : first, architecture);
      TestRun alone(*device, world(), shard, architecture, settings);
      EXPECT_EQ(shared, losses_of(alone, architecture)) << "run " << at;
    }
  }
}

}  // namespace
}  // namespace halognn
