// The call to METIS, on a graph whose vertices and edges have weights.
#pragma once

#include <cstdint>

#include "graph/label_propagation.h"
#include "partition/capacities.h"

namespace halognn {

// METIS needs both directions of each edge, no loops and no repeats.
struct MetisInput {
  Graph links;
  std::vector<Count> link_weights;  // Empty stands for ones.
  std::vector<Bulk> bulks;          // Both measures are balanced.
};

// Measured on stand-ins, whose random edges hardly merge as METIS coarsens them.
inline constexpr Count metis_bytes_per_link = 72;

std::vector<PartId> run_metis(const MetisInput& input, const Capacities& capacities,
                              std::uint64_t seed);

}  // namespace halognn
