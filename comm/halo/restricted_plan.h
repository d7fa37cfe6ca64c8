// A route that reaches only some vertices, and sends only the rows that they need.
#pragma once

#include "comm/halo/peer_values.h"
#include "comm/halo/route_plan.h"

namespace halognn {

// Collective. The other destinations keep their rows, which sum to zero.
RoutePlan restricted(Communicator& ranks, const RoutePlan& all, const VertexValues& wanted);

}  // namespace halognn
