#include "graph/dataset.h"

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
  return hash.value();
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
          .fingerprint = fingerprint_of(dataset)};
}

std::vector<std::string> numbered_classes(Count count) {
  std::vector<std::string> names(count);
  for (Count index = 0; index < count; ++index) names[index] = std::to_string(index);
  return names;
}

}  // namespace halognn
