// One rank's share of a graph. Every vertex has one owner, and every edge lives in one shard.
// An edge's source that is owned elsewhere is a *copy*: its owner sends its row here. Such a
// destination is a *partial*: the sum gathered here is sent to its owner.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/csr.h"
#include "graph/dataset.h"
#include "graph/edge_data.h"
#include "graph/node_data.h"
#include "graph/weighted_csr.h"

namespace halognn {

// The copies, or the partials, that a shard and its peers hold of each other's vertices.
struct Replicas {
  // Those held here are numbered by owner: peer p's are [held_offsets[p], held_offsets[p + 1]).
  std::vector<Count> held_offsets;
  // Row p lists the vertices owned here that peer p holds, in the order in which it numbers them.
  Csr lent;

  [[nodiscard]] Count held() const { return held_offsets.back(); }
  [[nodiscard]] bool involves(Count peer) const {
    return held_offsets[peer + 1] > held_offsets[peer] || lent.degree(peer) > 0;
  }
  bool operator==(const Replicas&) const = default;
};

// Edges by the kinds of their ends. Rows are destinations; each kind is numbered from zero.
struct EdgeBlocks {
  WeightedCsr owned_to_owned;  // Holds every loop.
  WeightedCsr owned_to_partial;
  WeightedCsr copy_to_owned;
  WeightedCsr copy_to_partial;

  std::array<WeightedCsr*, 4> all() {
    return {&owned_to_owned, &owned_to_partial, &copy_to_owned, &copy_to_partial};
  }
  [[nodiscard]] std::array<const WeightedCsr*, 4> all() const {
    return {&owned_to_owned, &owned_to_partial, &copy_to_owned, &copy_to_partial};
  }
  // Of something that each kind of vertex has: those of each block's sources and destinations.
  template <class T>
  static std::array<std::pair<T*, T*>, 4> ends(T& owned, T& copies, T& partials) {
    return {{{&owned, &owned}, {&owned, &partials}, {&copies, &owned}, {&copies, &partials}}};
  }
  [[nodiscard]] Count size() const {
    return owned_to_owned.size() + owned_to_partial.size() + copy_to_owned.size() +
           copy_to_partial.size();
  }
  bool operator==(const EdgeBlocks&) const = default;
};

struct ShardTopology {
  std::vector<GlobalId> dataset_rows;  // Of the owned vertices.
  std::vector<Count> in_degrees;       // Of the owned vertices, in the whole graph.
  EdgeBlocks edges;
  Replicas copies;
  Replicas partials;
  EdgeData edge_data;  // Block after block, as in all(). The weights are in the blocks instead.
  // In that order too, if a split by time has put any of the dataset's edges after training.
  std::vector<bool> is_later;
  // Only a shard of clones has them, which no file does. They are its last vertices.
  std::optional<Replicas> leaves;

  [[nodiscard]] Count owned() const { return std::ssize(dataset_rows); }
  bool operator==(const ShardTopology&) const = default;
};

struct ShardHeader {
  DatasetSummary dataset;
  Count part = 0;
  Count parts = 1;
  std::string method;
  std::uint64_t partition_fingerprint = 0;  // Covers the dataset's too.

  bool operator==(const ShardHeader&) const = default;
};

// A shard's vertices of one type, in ascending order, with a row of features for each.
struct TypedRows {
  std::vector<LocalId> vertices;
  Features features;

  bool operator==(const TypedRows&) const = default;
};

struct Shard {
  ShardHeader header;
  ShardTopology topology;
  NodeData nodes;  // Of the owned vertices.
  Pairs pairs;
  std::vector<TypedRows> by_type;  // With types of node, these take the place of nodes.features.

  // Those that have the labels and the splits.
  NodeData& examples() { return header.dataset.task.has_pairs() ? pairs.data : nodes; }
  [[nodiscard]] const NodeData& examples() const {
    return header.dataset.task.has_pairs() ? pairs.data : nodes;
  }
  bool operator==(const Shard&) const = default;
};

// Takes apart what files store together: the features of all types of node, and the edges' types
// with their marks of time.
void unpack(Shard& shard);

}  // namespace halognn
