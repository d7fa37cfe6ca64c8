// Chooses vertex owners with METIS, so that few edges are cut and parts are of like size.
#pragma once

#include <cstdint>

#include "partition/assignment.h"

namespace halognn {

// No part gets more than 1.05 times the mean number of vertices, or the mean rounded up.
std::vector<PartId> choose_metis_owners(const Graph& graph, Count parts, std::uint64_t seed);

}  // namespace halognn
