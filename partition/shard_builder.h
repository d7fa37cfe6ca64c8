// Turns an assignment into shards: numbers each part's vertices, and sorts its edges into blocks.
#pragma once

#include "graph/shard.h"
#include "partition/assignment.h"

namespace halognn {

// Keeps references to its arguments. Shards are built one at a time, to bound memory.
class ShardBuilder {
 public:
  ShardBuilder(const Graph& graph, const Assignment& assignment,
               const EdgeData* edge_data = nullptr);

  [[nodiscard]] ShardTopology build(PartId part);
  // The mean number of parts that hold a vertex.
  [[nodiscard]] double replication_factor() const;

 private:
  // Who holds replicas of one kind. Both tables are ordered by peer, then by the owner's numbering.
  struct ReplicaTable {
    Graph held;                                 // Row p: the vertices that p holds.
    BasicCsr<std::pair<PartId, LocalId>> lent;  // Row p: who holds which vertex of p.
  };

  [[nodiscard]] ReplicaTable tabulate(std::vector<std::vector<GlobalId>> held) const;
  [[nodiscard]] Replicas replicas_of(const ReplicaTable& table, PartId part) const;
  // If the edges have data, `numbers` gets each entry's place in the graph.
  struct Block {
    Csr edges;
    std::vector<Count> numbers;

    void sort_rows();
  };
  // The edges from owned vertices, and those from copies.
  [[nodiscard]] std::array<Block, 2> blocks_into(PartId part,
                                                 std::span<const GlobalId> destinations) const;

  const Graph& graph_;
  const Assignment& assignment_;
  const EdgeData* edge_data_;          // Null if there is none.
  Graph owned_;                        // Row p: p's vertices, in locality order.
  std::vector<LocalId> local_ids_;     // A vertex's number at its owner.
  std::vector<LocalId> copy_numbers_;  // Its number as a copy in the part being built.
  ReplicaTable copies_;
  ReplicaTable partials_;
};

}  // namespace halognn
