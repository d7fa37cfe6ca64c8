// Moves single vertices so that fewer rows are sent, where METIS has only cut fewer edges. What
// costs time is rows, and one row of a hub serves all its edges into a part.
#pragma once

#include <cstdint>

#include "partition/capacities.h"
#include "partition/spread_graph.h"

namespace halognn {

// Collective. `graph` has each edge in both directions. It counts the rows by an estimate, and
// gives nothing if they have hardly fallen by that.
std::optional<std::vector<PartId>> refined_owners(const SpreadGraph& graph,
                                                  const Capacities& capacities,
                                                  std::vector<PartId> owners, std::uint64_t seed);

}  // namespace halognn
