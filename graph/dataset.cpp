#include "graph/dataset.h"

#include "base/error.h"
#include "base/fingerprint.h"

namespace halognn {
namespace {

std::uint64_t fingerprint_of(const Dataset& dataset) {
  const NodeData& nodes = dataset.nodes;
  Fingerprint hash;
  hash.add(dataset.graph.offsets).add(dataset.graph.entries);
  hash.add(nodes.labels).add(nodes.splits).add(nodes.names.offsets).add(nodes.names.entries);
  std::visit([&](const auto& matrix) { hash.add(matrix.values); }, nodes.features);
  if (const auto* sparse = std::get_if<SparseMatrix>(&nodes.features)) {
    hash.add(sparse->offsets).add(sparse->indices);
  }
  for (const std::string& name : dataset.class_names) hash.add(name);
  if (nodes.tasks > 0) hash.add(nodes.answers);
  if (!dataset.edges.empty()) hash.add(dataset.edges.weights).add(dataset.edges.types);
  if (dataset.edges.features.columns > 0) hash.add(dataset.edges.features.values);
  return hash.value();
}

std::string first_negative_edge(const Dataset& dataset) {
  const std::vector<float>& weights = dataset.edges.weights;
  const auto weight = std::ranges::find_if(weights, [](float value) { return value < 0; });
  if (weight == weights.end()) return {};
  const Count edge = weight - weights.begin();
  const std::vector<Count>& offsets = dataset.graph.offsets;
  const GlobalId destination = std::ranges::upper_bound(offsets, edge) - offsets.begin() - 1;
  const auto id = [&](GlobalId row) { return quote(dataset.nodes.id_of(row, row)); };
  return fmt::format("the edge from {} to {} weighs {}", id(dataset.graph.entries[edge]),
                     id(destination), *weight);
}

}  // namespace

DatasetSummary summarise(const Dataset& dataset) {
  return {.nodes = dataset.graph.rows(),
          .edges = dataset.graph.size(),
          .features = width_of(dataset.nodes.features),
          .train = dataset.nodes.count_in(Split::train),
          .valid = dataset.nodes.count_in(Split::valid),
          .test = dataset.nodes.count_in(Split::test),
          .class_names = dataset.class_names,
          .fingerprint = fingerprint_of(dataset),
          .multi_label = dataset.nodes.tasks > 0,
          .weighted = !dataset.edges.weights.empty(),
          .negative_edge = first_negative_edge(dataset),
          .feature_names = dataset.feature_names,
          .edge_type_names = dataset.edge_type_names,
          .edge_features = dataset.edges.features.columns,
          .edge_feature_names = dataset.edge_feature_names,
          .profile = profile_of(dataset.graph, dataset.edges.types, dataset.nodes,
                                std::ssize(dataset.class_names))};
}

std::vector<std::string> numbered_names(Count count) {
  std::vector<std::string> names(count);
  for (Count index = 0; index < count; ++index) names[index] = std::to_string(index);
  return names;
}

}  // namespace halognn
