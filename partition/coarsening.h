// Shrinks a large graph to one that METIS can partition in seconds.
#pragma once

#include "partition/metis_call.h"
#include "partition/spread_graph.h"

namespace halognn {

// The coarse graph has at most twice as many, since each group chooses its own.
inline constexpr Count most_coarse_links = 1 << 22;

// Collective. `graph` has each edge in both directions. Each group's rows move to one rank.
Groups coarsened(SpreadGraph& graph, const Capacities& capacities, std::uint64_t seed);

// Collective. The first `takers` ranks get the graph whose vertices are those groups.
MetisInput contracted(const SpreadGraph& graph, const Groups& groups, Count takers);

}  // namespace halognn
