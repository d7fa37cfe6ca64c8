// What a rank knows of its vertices and their pairs, apart from the routes of the sums.
#pragma once

#include "comm/mpi/communicator.h"
#include "graph/shard.h"

namespace halognn {

// Row v lists the dataset's rows of some nodes that are linked to vertex v, in ascending order.
struct KnownLinks {
  Graph targets;
  std::optional<Graph> either_way;  // Without it, the targets are the sources too.

  [[nodiscard]] const Graph& neighbours() const { return either_way ? *either_way : targets; }
};

struct LocalGraph {
  std::vector<GlobalId> dataset_rows;
  NodeData nodes;
  Pairs pairs;
  KnownLinks links;  // Only a model of links needs them.

  // What the user calls a vertex.
  [[nodiscard]] std::string id_of(Count vertex) const {
    return nodes.id_of(vertex, dataset_rows[vertex]);
  }
};

// Adds a dataset's row to the list of a vertex of some owner.
using AddToList = std::function<void(Count owner, LocalId vertex, GlobalId row)>;

// Both are collective. `produce` runs twice. The lists are sorted, and without repeats.
Graph lists_at_owners(Communicator& ranks, Count owned,
                      const std::function<void(const AddToList&)>& produce);
// An edge lives with either of its ends, or with neither, so this sends it to their owners.
KnownLinks known_links_of(Communicator& ranks, const DatasetSummary& dataset,
                          const ShardTopology& topology);

}  // namespace halognn
