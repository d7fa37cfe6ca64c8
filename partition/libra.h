// Libra (Xie et al. 2014), the greedy vertex cut that DistGNN uses, with a limit on a part's edges.
// Each edge in turn goes to the emptiest part that already holds its ends, so it runs on one rank.
// An edge may land where neither end is owned, so an aggregation takes two rounds of messages.
#pragma once

#include <cstdint>

#include "partition/assignment.h"

namespace halognn {

// The seed fixes the order in which edges are placed.
Assignment assign_by_libra(const Graph& graph, const Capacities& capacities, std::uint64_t seed);

}  // namespace halognn
