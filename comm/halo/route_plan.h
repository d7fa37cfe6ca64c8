// One direction of a shard's aggregation, on the host. The backward plan is the forward one
// transposed, with copies and partials in each other's place, so one exchange serves both.
#pragma once

#include <memory>

#include "aggregate/scaled_edges.h"
#include "graph/shard.h"

namespace halognn {

// Plans share their blocks with each other and with the CPU device.
struct RoutePlan {
  std::shared_ptr<const WeightedCsr> owned_to_owned;
  std::shared_ptr<const WeightedCsr> owned_to_partial;
  std::shared_ptr<const WeightedCsr> copy_to_owned;
  std::shared_ptr<const WeightedCsr> copy_to_partial;
  Replicas copies;
  Replicas partials;
  Scales source_scale;
  Scales destination_scale;
  bool two_rounds = false;  // On some rank, partials wait for copies.

  [[nodiscard]] Count owned() const { return owned_to_owned->rows(); }
  [[nodiscard]] ScaledEdges interior() const {
    return {owned_to_owned, owned(), source_scale, destination_scale, owned_to_owned->weights};
  }
};

// Leaves out the interior edges of destinations whose scale is zero. An undirected graph shares its
// interior block with its transpose.
RoutePlan transposed(const RoutePlan& plan);

}  // namespace halognn
