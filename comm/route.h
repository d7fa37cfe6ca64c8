// One direction of a shard's aggregation, on the device. The backward route is the forward one
// transposed, with copies and partials in each other's place, so one exchange serves both.
#pragma once

#include <memory>
#include <vector>

#include "device/device.h"
#include "graph/shard.h"

namespace halognn {

// Rows [offsets[p], offsets[p + 1]) of a message buffer go to, or come from, peer p.
struct Traffic {
  std::vector<Count> sent_offsets;
  std::vector<Count> received_offsets;
};

struct Route {
  Adjacency pack_copies;  // Picks the owned rows that peers copy.
  Adjacency owned_to_partial;
  Adjacency owned_to_owned;
  Adjacency copy_to_partial;
  Adjacency copy_to_owned;
  Adjacency add_partials;  // Adds each owned row's received partial sums, in rank order.
  Floats source_scale;
  Floats destination_scale;
  Traffic copies;
  Traffic partials;
  bool partials_need_copies = false;  // Then they leave in a second round.
};

// What routes are made from. The CPU device shares these edges and does not copy them.
struct RoutePlan {
  std::shared_ptr<const EdgeBlocks> edges;
  Replicas copies;
  Replicas partials;
  Floats source_scale;
  Floats destination_scale;
};

Route make_route(Device& device, const RoutePlan& plan);

// Leaves out the edges into owned vertices for which `has_gradient` is false.
RoutePlan transposed(const RoutePlan& plan, const std::vector<bool>& has_gradient);

}  // namespace halognn
