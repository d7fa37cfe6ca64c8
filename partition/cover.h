// Places cut edges so that the fewest rows cross between owners. The idea is SuperGCN's.
#pragma once

#include "partition/assignment.h"

namespace halognn {

// Every edge goes to the owner of one of its ends, so an aggregation takes one round of messages.
Assignment assign_by_cover(const Graph& graph, Count parts, std::vector<PartId> owners);

}  // namespace halognn
