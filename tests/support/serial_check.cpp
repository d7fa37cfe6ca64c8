#include "tests/support/serial_check.h"

#include "model/local_weights.h"
#include "model/weight_distribution.h"
#include "tests/support/expect.h"
#include "tests/support/mpi_test.h"
#include "tests/support/test_run.h"

namespace halognn {
namespace {

Architecture architecture_for(const WholeDataset& dataset, std::vector<LayerSpec> layers) {
  layers.back().width = 3;
  const Count features = width_of(dataset.nodes.features);
  return {layers, features == 0 ? dataset.nodes.size() : features,
          std::ssize(dataset.edge_type_names), dataset.edges.features.columns, features == 0};
}

// Checks some entries of each tensor, spread from its first to its last.
void expect_slopes(const Architecture& architecture, std::vector<double> weights,
                   const std::vector<float>& gradients, const SerialLoss& loss) {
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

}  // namespace

WholeDataset rich_dataset(const Graph& graph, Count features, Count edge_features, bool sparse) {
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

void expect_second_epoch(const WholeDataset& dataset, const Architecture& architecture,
                         const RunSettings& settings, const std::string& method,
                         const SerialLoss& serial) {
  const auto device = rank_device();
  TestRun run(
      *device, world(),
      shard_of(dataset, assignment_by(method, dataset.graph, world().size()), world().rank()),
      architecture, settings);
  const std::vector<GlobalId>& rows = run.graph().dataset_rows();
  std::vector<float> weights =
      gather_weights(world(), architecture, rows, initial_weights(architecture, 7, rows));
  // Biases, norms and eps leave their round starting values, where faults could hide.
  Random random(8);
  for (float& weight : weights) weight += static_cast<float>(0.05 * random.normal());
  run.set_weights(scatter_weights(world(), architecture, rows, weights));
  run.find_gradients(1);
  run.spoil_slots();
  EXPECT_TRUE(run.evaluate());
  run.spoil_slots();
  const double loss = run.find_gradients(2);
  std::vector<float> gradients = run.gradients();
  gradients.resize(run.weights().size());
  gradients = gather_weights(world(), architecture, rows, gradients);
  if (!world().is_root()) return;
  EXPECT_NEAR(loss, serial({weights.begin(), weights.end()}), 1e-5 * std::max(loss, 1.0));
  expect_slopes(architecture, {weights.begin(), weights.end()}, gradients, serial);
}

void expect_like_serial_model(const WholeDataset& dataset, const std::vector<LayerSpec>& layers,
                              const Regularisation& regularisation, const std::string& method,
                              const std::vector<DrawnFormula>& formulas,
                              const Additions& additions) {
  Architecture architecture = architecture_for(dataset, layers);
  architecture.additions = additions;
  expect_second_epoch(dataset, architecture, {regularisation}, method, [&](const auto& weights) {
    return serial_loss(dataset, architecture, regularisation, weights, 2, formulas);
  });
}

}  // namespace halognn
