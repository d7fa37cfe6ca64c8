// Shrinks a large graph to one that METIS can partition in seconds.
#pragma once

#include "partition/metis_call.h"

namespace halognn {

// The coarse graph has at most twice as many, since each group chooses its own.
inline constexpr Count most_coarse_links = 1 << 22;

struct CoarseGraph {
  std::vector<PackedId> group_of;
  MetisInput input;  // Its vertices are the groups.
};

// `graph` has each edge in both directions.
CoarseGraph coarsened(const Graph& graph, const Capacities& capacities, std::uint64_t seed);

}  // namespace halognn
