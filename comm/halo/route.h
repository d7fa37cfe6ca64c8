// A route plan placed on a device.
#pragma once

#include <vector>

#include "comm/halo/route_plan.h"
#include "device/device.h"

namespace halognn {

// Rows [offsets[p], offsets[p + 1]) of a message buffer go to, or come from, peer p.
struct Traffic {
  std::vector<Count> sent_offsets;
  std::vector<Count> received_offsets;
};

// Owners apply both scales, so a row in flight needs none. A copy of a route shares its buffers.
struct Route {
  Adjacency pack_copies;  // Picks the owned rows that peers copy.
  Adjacency owned_to_partial;
  Adjacency owned_to_owned;
  Adjacency copy_to_partial;
  Adjacency copy_to_owned;
  Adjacency add_partials;  // Adds each owned row's received partial sums, in rank order.
  Traffic copies;
  Traffic partials;
  bool two_rounds = false;
};

// Row i holds the one entry rows[i].
Csr selection(const std::vector<LocalId>& rows);

Route make_route(Device& device, const RoutePlan& plan);

}  // namespace halognn
