// Turns an assignment into shards: numbers each part's vertices, and sorts its edges into blocks.
#pragma once

#include "graph/shard.h"
#include "partition/assignment.h"

namespace halognn {

// If the edges have data, `numbers` has each entry's place in it.
struct NumberedEdges {
  Csr edges;
  std::vector<Count> numbers;

  void sort_rows();
  // The result has the weights. The edges' other data is added to `rest`.
  WeightedCsr with_data(const EdgeData& given, EdgeData& rest) &&;
};

void require_local_ids(Count part, Count vertices);

// Keeps references to its arguments. Shards are built one at a time, to bound memory.
class ShardBuilder {
 public:
  ShardBuilder(const Graph& graph, const Assignment& assignment);

  // `edge_data` is that of the edges at home in the part, in the graph's order.
  [[nodiscard]] ShardTopology build(PartId part, const EdgeData& edge_data);
  // Row p lists p's vertices, in locality order.
  [[nodiscard]] const Graph& owned() const { return owned_; }
  // The mean number of parts that hold a vertex.
  [[nodiscard]] double replication_factor() const;

 private:
  // Who holds replicas of one kind. Both tables are ordered by peer, then by the owner's numbering.
  struct ReplicaTable {
    Graph held;                                 // Row p: the vertices that p holds.
    BasicCsr<std::pair<PartId, LocalId>> lent;  // Row p: who holds which vertex of p.
  };

  [[nodiscard]] ReplicaTable tabulate(std::vector<std::vector<PackedId>> held) const;
  [[nodiscard]] Replicas replicas_of(const ReplicaTable& table, PartId part) const;
  // Calls visit(source number) for the edges into `destination` that are at home in the part.
  template <class Visit>
  void for_each_source(PartId part, GlobalId destination, Visit visit) const;
  // The edges from owned vertices, and those from copies.
  [[nodiscard]] std::array<NumberedEdges, 2> blocks_into(PartId part,
                                                         std::span<const PackedId> destinations,
                                                         bool has_data) const;
  void find_data_starts(PartId part);

  const Graph& graph_;
  const Assignment& assignment_;
  Graph owned_;
  std::vector<LocalId> local_ids_;       // A vertex's number at its owner.
  std::vector<LocalId> source_numbers_;  // In the part being built. A copy's has its bits flipped.
  std::vector<Count> data_starts_;       // Where that part's data has the edges into a vertex.
  ReplicaTable copies_;
  ReplicaTable partials_;
};

}  // namespace halognn
