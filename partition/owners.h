// Chooses vertex owners with METIS, so that few edges are cut and parts are of like size.
#pragma once

#include <cstdint>

#include "partition/capacities.h"
#include "partition/spread_graph.h"

namespace halognn {

// Collective. Gives one choice of owners for each try, which the ranks share out. `graph` has each
// edge in both directions, and there are at least two parts. They keep within 1.05 times their
// share of the vertices. With `coarsen`, METIS sees groups of vertices, and single vertices then
// improve on its choice.
std::vector<std::vector<PartId>> choose_metis_owners(SpreadGraph& graph,
                                                     const Capacities& capacities, bool coarsen,
                                                     Count tries, std::uint64_t seed);

}  // namespace halognn
