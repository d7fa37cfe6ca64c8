// Chooses vertex owners with METIS, so that few edges are cut and parts are of like size.
#pragma once

#include <cstdint>

#include "graph/csr.h"
#include "partition/capacities.h"

namespace halognn {

// There are at least two parts. They keep within Capacities::limits for an imbalance of 1.05.
// With `coarsen`, METIS sees groups of vertices, and single vertices then improve on its choice.
std::vector<PartId> choose_metis_owners(const Graph& graph, const Capacities& capacities,
                                        bool coarsen, std::uint64_t seed);

}  // namespace halognn
