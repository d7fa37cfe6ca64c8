// Turns an assignment into shards: numbers each part's vertices, and sorts its edges into blocks.
#pragma once

#include "graph/shard.h"
#include "partition/dealt_edges.h"

namespace halognn {

// If the edges have data, `numbers` has each entry's place in it.
struct NumberedEdges {
  Csr edges;
  std::vector<Count> numbers;

  void sort_rows();
  // The result has the weights. The edges' other data is added to `rest`.
  WeightedCsr with_data(const EdgeData& given, EdgeData& rest) &&;
};

// Refuses a part that has more vertices than a LocalId can number.
void require_local_ids(Count part, Count vertices);

// A rank builds the shards of its own parts, one at a time to bound memory.
class ShardBuilder {
 public:
  // Collective. It frees the graph's edges and their homes as soon as it has dealt them.
  ShardBuilder(SpreadGraph graph, Assignment assignment);

  // `edge_data` is that of the edges at home in the part, in the graph's order.
  [[nodiscard]] ShardTopology build(PartId part, const EdgeData& edge_data);
  // Row p lists p's vertices, in locality order.
  [[nodiscard]] const Graph& owned() const { return owned_; }
  // How many vertices of other owners a part holds.
  [[nodiscard]] Count held_by(PartId part) const;

 private:
  // Who holds replicas of one kind, for this rank's parts. Both tables are ordered by peer, then by
  // the owner's numbering.
  struct ReplicaTable {
    std::vector<std::vector<PackedId>> held;    // The vertices that each part holds.
    BasicCsr<std::pair<PartId, LocalId>> lent;  // Row p: who holds which vertex of p.
  };

  // Finds the replicas that a part holds, and returns its vertices in locality order.
  std::vector<PackedId> survey(PartId part, std::span<const PackedId> members);
  // Collective. Orders the table's `held`, and tells the owners.
  void tabulate(ReplicaTable& table) const;
  [[nodiscard]] Replicas replicas_of(const ReplicaTable& table, PartId part) const;
  void index_rows(const PartEdges& edges, std::span<const PackedId> members);
  // The edges from owned vertices, and those from copies. `data_starts` is empty if they have no
  // data.
  [[nodiscard]] std::array<NumberedEdges, 2> blocks_into(
      const PartEdges& edges, std::span<const PackedId> destinations,
      const std::vector<Count>& data_starts) const;

  Communicator& ranks_;
  DealtEdges edges_;
  std::vector<Count> offsets_;  // Those of the whole graph.
  std::vector<PartId> owners_;
  Graph owned_;
  std::vector<LocalId> local_ids_;  // A vertex's number at its owner.
  // These two are for the part at hand. A copy's number has its bits flipped.
  std::vector<LocalId> source_numbers_;
  std::vector<PackedId> edge_rows_;  // Each destination's row among the part's edges, if any.
  ReplicaTable copies_;
  ReplicaTable partials_;
};

}  // namespace halognn
