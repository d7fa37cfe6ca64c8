// Every layer and setting across ranks: the loss against the serial model, and the gradient against
// that model's finite differences.
#include <bit>

#include "tests/support/expect.h"
#include "tests/support/graphs.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/mpi_test.h"
#include "tests/support/serial_check.h"

namespace halognn {
namespace {

std::vector<LayerSpec> each_kind_of_layer(Count width) {
  return {{"linear", width, 0.2F},
          {.width = width, .dropout = 0.2F, .aggregator = Reducer::sum},
          {.width = width, .dropout = 0.2F, .aggregator = Reducer::min},
          {.type = "gat", .width = width, .dropout = 0.2F},
          {.type = "gat", .width = width, .dropout = 0, .heads = 3},
          {.type = "gatv2", .width = width, .dropout = 0.2F, .heads = 3},
          {.type = "appnp", .width = width, .dropout = 0.2F, .hops = 2, .alpha = 0.3F},
          {"gin", width, 0.2F},
          {"rgcn", width, 0.2F},
          {.type = "rgcn", .width = width, .dropout = 0.2F, .bases = 2},
          {.type = "edge", .width = width, .dropout = 0.2F, .aggregator = Reducer::max}};
}

TEST(EveryLayer, MatchesForEachOperatorAndReducer) {
  for (const Count edge_features : {0, 2}) {
    const WholeDataset dataset = rich_dataset(tangled_graph(30, 120, 2), 4, edge_features);
    for (std::size_t pair = 0; pair < operator_names.size() * reducer_names.size(); ++pair) {
      const LayerSpec spec{.type = "edge",
                           .width = 5,
                           .dropout = 0.2F,
                           .aggregator = static_cast<Reducer>(pair % reducer_names.size()),
                           .message = static_cast<Operator>(pair / reducer_names.size())};
      SCOPED_TRACE(fmt::format("{}, {}, {} edge features", name_of(spec.message),
                               name_of(spec.aggregator), edge_features));
      expect_like_serial_model(dataset, {spec, spec});
    }
  }
}

TEST(EveryLayer, MatchesOnAwkwardGraphs) {
  const std::vector<NamedGraph> graphs{{"one node", graph_of(1, {})},
                                       {"loops only", graph_of(9, {{0, 0}, {0, 0}, {8, 8}})},
                                       {"star", star_graph(140)}};
  for (const auto& [name, graph] : graphs) {
    for (const LayerSpec& spec : each_kind_of_layer(3)) {
      SCOPED_TRACE(fmt::format("{}, {}", name, spec.type));
      expect_like_serial_model(rich_dataset(graph, 2), {spec, spec}, seeded, "cover");
    }
  }
}

TEST(EveryLayer, MatchesWithEachKindOfInput) {
  const Graph graph = tangled_graph(30, 120, 2);
  for (const LayerSpec& spec : each_kind_of_layer(6)) {
    SCOPED_TRACE(spec.type);
    expect_like_serial_model(rich_dataset(graph, 4), {spec, spec, spec});
    expect_like_serial_model(rich_dataset(graph, 9, 2, true), {spec, spec}, {0.25F, 1});
    if (spec.type == "sage" && picks_one(spec.aggregator)) continue;
    expect_like_serial_model(rich_dataset(graph, 0), {spec, spec});
    expect_like_serial_model(rich_dataset(graph_of(2, {{0, 1}}), 0), {spec});
  }
}

// Half of the edges have type 0, a quarter type 1, and so on. The last types have none.
TEST(EveryLayer, MatchesWhereTypesOfEdgeTouchFewVertices) {
  const LayerSpec spec{"rgcn", 6, 0.2F};
  const LayerSpec with_bases{.type = "rgcn", .width = 5, .dropout = 0.2F, .bases = 3};
  for (const auto& [features, sparse] : {std::pair(4, false), {9, true}, {0, false}}) {
    WholeDataset dataset = rich_dataset(tangled_graph(50, 200, 3), features, 0, sparse);
    dataset.edge_type_names = numbered_names(12);
    Random random(6);
    for (std::int32_t& type : dataset.edges.types)
      type = std::countr_zero(static_cast<unsigned>(1 + random.below(1024)));
    for (const char* method : {"cover", "libra", "random"}) {
      SCOPED_TRACE(fmt::format("{} features, {}", features, method));
      expect_like_serial_model(dataset, {spec, spec, spec}, seeded, method);
      expect_like_serial_model(dataset, {with_bases, with_bases}, seeded, method);
    }
  }
}

TEST(EveryLayer, MatchesWhereTheBasesOfLearnedRowsAreWiderThanASlab) {
  const LayerSpec spec{.type = "rgcn", .width = 67, .dropout = 0.2F, .bases = 2};
  expect_like_serial_model(rich_dataset(tangled_graph(150, 200, 3), 0), {spec, spec});
}

TEST(EveryLayer, MatchesWithNormsActivationsAndSkips) {
  const WholeDataset dataset = rich_dataset(tangled_graph(30, 120, 2), 6);
  const std::vector<LayerSpec> kinds = each_kind_of_layer(6);
  // Each kind meets each activation and each norm.
  for (std::size_t turn = 0; turn < nonlinearity_names.size() * kinds.size(); ++turn) {
    LayerSpec spec = kinds[turn % kinds.size()];
    spec.activation = static_cast<Nonlinearity>(turn / kinds.size());
    spec.norm = static_cast<Norm>((turn + turn / (2 * kinds.size())) % norm_names.size());
    spec.skip = static_cast<SkipKind>(turn % 5 % skip_names.size());
    SCOPED_TRACE(fmt::format("{}, {}, {}, {}", spec.type, name_of(spec.activation),
                             norm_names.at(static_cast<int>(spec.norm)),
                             skip_names.at(static_cast<int>(spec.skip))));
    expect_like_serial_model(dataset, {spec, spec, spec});
  }
}

TEST(EveryLayer, MatchesWithDegreesAndLabelsAsInputs) {
  const Graph graph = tangled_graph(30, 120, 2);
  for (Count turn = 0; const LayerSpec& spec : each_kind_of_layer(6)) {
    SCOPED_TRACE(spec.type);
    const Count features = picks_one(spec.aggregator) ? 4 : std::array{4, 9, 0}.at(turn++ % 3);
    expect_like_serial_model(rich_dataset(graph, features, 2, features == 9), {spec, {"sage", 3}},
                             seeded, "random", {}, {.degree_input = true, .label_input = 0.4F});
  }
  // Few labels leave the later layers few rows, and a wide first layer is made a slab at a time.
  const LayerSpec wide{.width = 70, .dropout = 0.2F, .skip = SkipKind::linear};
  const LayerSpec stem{"linear", 5, 0.2F, Norm::none, Nonlinearity::none};
  const WholeDataset sparsely = with_few_labels(rich_dataset(tangled_graph(60, 40, 3), 4), 8);
  expect_like_serial_model(sparsely, {wide, {"linear"}}, seeded, "cover", {},
                           {false, true, true, 0.4F});
  expect_like_serial_model(sparsely, {stem, wide, {"linear"}}, seeded, "cover", {},
                           {true, true, true, 0.4F});
}

void expect_wide_mixed_stack() {
  expect_like_serial_model(
      rich_dataset(tangled_graph(12, 40, 2), 5),
      {{"gat", 69, 0.3F, Norm::layer, Nonlinearity::elu, {}, {}, {}, 3},
       {"gatv2", 69, 0.3F, Norm::none, Nonlinearity::relu, SkipKind::linear, {}, {}, 3},
       {"edge", 69, 0.1F, Norm::batch, Nonlinearity::gelu, SkipKind::identity, Reducer::max,
        Operator::add},
       {"sage", 4, 0.2F, Norm::none, Nonlinearity::relu, SkipKind::identity, Reducer::max},
       {"rgcn"}});
}

TEST(EveryLayer, MatchesInAWideMixedStack) { expect_wide_mixed_stack(); }

TEST(EveryLayer, MatchesOnEveryCpu) { on_each_instruction_set(expect_wide_mixed_stack); }

}  // namespace

}  // namespace halognn
