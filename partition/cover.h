// Places cut edges so that the fewest rows cross between owners. The idea is SuperGCN's.
#pragma once

#include <cstdint>

#include "partition/assignment.h"

namespace halognn {

inline constexpr double edge_imbalance_limit = 1.14;

struct CoverPlacement {
  Assignment assignment;
  Count rows = 0;          // Sent in one aggregation.
  Count excess_edges = 0;  // By which the largest part is over its capacity.
};

// Every edge goes to the owner of one of its ends, so an aggregation takes one round of messages.
CoverPlacement place_by_cover(const Graph& graph, const Capacities& capacities,
                              std::vector<PartId> owners);

// Takes its owners from METIS.
Assignment assign_by_cover(const Graph& graph, const Capacities& capacities, bool coarsen,
                           std::uint64_t seed);

}  // namespace halognn
