#include "graph/shard.h"

#include "base/error.h"

namespace halognn {
namespace {

// The type's columns start at `first`.
Features features_of(const NodeType& type, Count first, std::span<const LocalId> vertices,
                     const SparseMatrix& all) {
  SparseMatrix sparse{.columns = type.features};
  DenseMatrix dense{type.features};
  if (!type.sparse) dense.values.resize(vertices.size() * type.features);
  for (Count row = 0; row < std::ssize(vertices); ++row) {
    for (Count at = all.offsets[vertices[row]]; at < all.offsets[vertices[row] + 1]; ++at) {
      const Count column = all.indices[at] - first;
      if (column < 0 || column >= type.features)
        throw InputError("a node of type {} has another type's features; import the data again",
                         quote(type.name));
      if (type.sparse) {
        sparse.indices.push_back(narrow<std::int32_t>(column));
        sparse.values.push_back(all.values[at]);
      } else {
        dense.values[row * type.features + column] = all.values[at];
      }
    }
    if (type.sparse) sparse.offsets.push_back(std::ssize(sparse.values));
  }
  return type.sparse ? Features(std::move(sparse)) : Features(std::move(dense));
}

void separate_types(Shard& shard) {
  const NodeTypes& types = shard.header.dataset.node_types;
  const Features stored = std::exchange(shard.nodes.features, {});
  const auto* all = std::get_if<SparseMatrix>(&stored);
  if (all == nullptr && width_of(stored) > 0)
    throw InputError("the features of the types of node are not sparse; import the data again");
  const Csr members = places_by_type(types, shard.topology.dataset_rows);
  for (Count at = 0, first = 0; at < members.rows(); first += types[at++].features) {
    shard.by_type.push_back(
        {{members[at].begin(), members[at].end()},
         all == nullptr ? Features() : features_of(types[at], first, members[at], *all)});
  }
}

}  // namespace

void unpack(Shard& shard) {
  const DatasetSummary& dataset = shard.header.dataset;
  if (!dataset.node_types.empty()) separate_types(shard);
  if (!dataset.has_later_edges) return;
  std::vector<std::int32_t>& types = shard.topology.edge_data.types;
  for (std::int32_t& type : types) {
    shard.topology.is_later.push_back(type >= later_edge);
    type %= later_edge;
  }
  if (dataset.edge_type_names.empty()) types = std::vector<std::int32_t>();
}

}  // namespace halognn
