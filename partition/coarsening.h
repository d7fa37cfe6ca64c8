// Shrinks a large graph to one that METIS can partition in seconds. Label propagation forms groups
// of vertices, and the coarse graph joins each group by only its heaviest links.
#pragma once

#include "partition/metis_call.h"
#include "partition/spread_graph.h"

namespace halognn {

// The groups choose about so many links in all. METIS may see twice as many, with their reverses.
inline constexpr Count most_coarse_links = 1 << 22;

// Collective. `graph` has each edge in both directions. Each group's rows move to one rank.
Groups coarsened(SpreadGraph& graph, const Capacities& capacities, std::uint64_t seed);

// Collective. The first `takers` ranks get the graph whose vertices are those groups.
MetisInput contracted(const SpreadGraph& graph, const Groups& groups, Count takers);

}  // namespace halognn
