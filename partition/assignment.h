// What a partitioner decides: an owner for each vertex and a home for each edge.
#pragma once

#include <optional>
#include <vector>

#include "graph/csr.h"
#include "partition/capacities.h"

namespace halognn {

// An edge whose ends have one owner must be at home there.
struct Assignment {
  Count parts = 1;
  std::vector<PartId> owners;
  std::vector<PartId> edge_homes;  // Of the edges that this rank holds, in their order.
  // Set by a method whose published figure differs from what the shards come to hold.
  std::optional<double> replication_factor;
};

}  // namespace halognn
