// Every layer and setting across ranks: the loss against the serial model, and the gradient against
// that model's finite differences.
#include <bit>

#include "model/local_weights.h"
#include "model/weight_distribution.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/mpi_test.h"
#include "tests/support/serial_model.h"
#include "train/trainer.h"

namespace halognn {
namespace {

constexpr Regularisation seeded{.seed = 4};

// With three types of edge, weights, and `edge_features` columns. No `features` gives learned rows.
WholeDataset rich_dataset(const Graph& graph, Count features, Count edge_features = 2,
                          bool sparse = false) {
  WholeDataset dataset = dataset_on(graph, features, 3, sparse, 1);
  dataset.edge_type_names = numbered_names(3);
  Random random(5);
  for (Count left = graph.size(); left > 0; --left) {
    dataset.edges.types.push_back(narrow<std::int32_t>(random.below(3)));
    dataset.edges.weights.push_back(static_cast<float>(0.5 + random.uniform()));
  }
  dataset.edges.features = {edge_features, random_floats(graph.size() * edge_features, random)};
  return dataset;
}

Architecture architecture_for(const WholeDataset& dataset, std::vector<LayerSpec> layers) {
  layers.back().width = 3;
  const Count features = width_of(dataset.nodes.features);
  return {layers, features == 0 ? dataset.nodes.size() : features,
          std::ssize(dataset.edge_type_names), dataset.edges.features.columns, features == 0};
}

// Checks some entries of each tensor, spread from its first to its last.
template <class Loss>
void expect_slopes(const Architecture& architecture, std::vector<double> weights,
                   const std::vector<float>& gradients, Loss loss) {
  constexpr Count samples = 6;
  constexpr double step = 1e-6;
  const double largest =
      std::abs(std::ranges::max(gradients, {}, [](float value) { return std::abs(value); }));
  for (const Parameter& parameter : parameters_of(architecture)) {
    for (Count sample = 0; sample < samples && parameter.role < Parameter::Role::state; ++sample) {
      const Count at = parameter.offset + sample * (parameter.size() - 1) / (samples - 1);
      const double centre = std::exchange(weights[at], weights[at] + step);
      const double above = loss(weights);
      weights[at] = centre - step;
      const double slope = (above - loss(weights)) / (2 * step);
      weights[at] = centre;
      EXPECT_NEAR(gradients[at], slope, 1e-4 * largest + 1e-7)
          << parameter.name << ", entry " << at - parameter.offset;
    }
  }
}

// It checks the second epoch, which finds the first's leftovers and an evaluation's in every
// buffer.
void expect_like_serial_model(const WholeDataset& dataset, const std::vector<LayerSpec>& layers,
                              const Regularisation& regularisation = seeded,
                              const std::string& method = "random") {
  const Architecture architecture = architecture_for(dataset, layers);
  const auto device = rank_device();
  Trainer trainer(
      *device, world(),
      shard_of(dataset, assignment_by(method, dataset.graph, world().size()), world().rank()),
      architecture, regularisation, {});
  const std::vector<GlobalId>& rows = trainer.model().dataset_rows();
  std::vector<float> weights =
      gather_weights(world(), architecture, rows, initial_weights(architecture, 7, rows));
  // Biases, norms and eps leave their round starting values, where faults could hide.
  Random random(8);
  for (float& weight : weights) weight += static_cast<float>(0.05 * random.normal());
  trainer.set_weights(scatter_weights(world(), architecture, rows, weights));
  trainer.find_gradients(1);
  trainer.evaluate();
  const double loss = trainer.find_gradients(2);
  std::vector<float> gradients(trainer.gradients().begin(), trainer.gradients().end());
  gradients.resize(trainer.weights().size());
  gradients = gather_weights(world(), architecture, rows, gradients);
  if (!world().is_root()) return;
  const auto serial = [&](const std::vector<double>& whole) {
    return serial_loss(dataset, architecture, regularisation, whole, 2);
  };
  EXPECT_NEAR(loss, serial({weights.begin(), weights.end()}), 1e-5 * std::max(loss, 1.0));
  expect_slopes(architecture, {weights.begin(), weights.end()}, gradients, serial);
}

std::vector<LayerSpec> each_kind_of_layer(Count width) {
  return {{"linear", width, 0.2F},
          {.width = width, .dropout = 0.2F, .aggregator = Reducer::sum},
          {.width = width, .dropout = 0.2F, .aggregator = Reducer::min},
          {.type = "gat", .width = width, .dropout = 0.2F},
          {.type = "gat", .width = width, .dropout = 0, .heads = 3},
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
    if (!takes_sparse_input({{spec}})) continue;
    expect_like_serial_model(rich_dataset(graph, 0), {spec, spec});
    expect_like_serial_model(rich_dataset(graph_of(2, {{0, 1}}), 0), {spec});
  }
}

// Half of the edges have type 0, a quarter type 1, and so on. The last types have none.
TEST(EveryLayer, MatchesWhereTypesOfEdgeTouchFewVertices) {
  const LayerSpec spec{"rgcn", 6, 0.2F};
  for (const auto& [features, sparse] : {std::pair(4, false), {9, true}, {0, false}}) {
    WholeDataset dataset = rich_dataset(tangled_graph(50, 200, 3), features, 0, sparse);
    dataset.edge_type_names = numbered_names(12);
    Random random(6);
    for (std::int32_t& type : dataset.edges.types)
      type = std::countr_zero(static_cast<unsigned>(1 + random.below(1024)));
    for (const char* method : {"cover", "libra", "random"}) {
      SCOPED_TRACE(fmt::format("{} features, {}", features, method));
      expect_like_serial_model(dataset, {spec, spec, spec}, seeded, method);
    }
  }
}

TEST(EveryLayer, MatchesWithNormsActivationsAndResiduals) {
  const WholeDataset dataset = rich_dataset(tangled_graph(30, 120, 2), 6);
  const std::vector<LayerSpec> kinds = each_kind_of_layer(6);
  // Each kind meets each activation and each norm.
  for (std::size_t turn = 0; turn < 4 * kinds.size(); ++turn) {
    LayerSpec spec = kinds[turn % kinds.size()];
    spec.activation = static_cast<Nonlinearity>(turn % nonlinearity_names.size());
    spec.norm = static_cast<Norm>((turn + turn / kinds.size()) % norm_names.size());
    spec.residual = turn % 5 < 3;
    SCOPED_TRACE(fmt::format("{}, {}, {}, {}", spec.type, name_of(spec.activation),
                             name_of(spec.norm), spec.residual));
    expect_like_serial_model(dataset, {spec, spec, spec});
  }
}

void expect_wide_mixed_stack() {
  expect_like_serial_model(
      rich_dataset(tangled_graph(12, 40, 2), 5),
      {{"gat", 69, 0.3F, Norm::layer, Nonlinearity::elu, false, {}, {}, 3},
       {"edge", 69, 0.1F, Norm::batch, Nonlinearity::gelu, true, Reducer::max, Operator::add},
       {"sage", 4, 0.2F, Norm::none, Nonlinearity::relu, true, Reducer::max},
       {"rgcn"}});
}

TEST(EveryLayer, MatchesInAWideMixedStack) { expect_wide_mixed_stack(); }

TEST(EveryLayer, MatchesOnEveryCpu) { on_each_instruction_set(expect_wide_mixed_stack); }

}  // namespace

}  // namespace halognn
