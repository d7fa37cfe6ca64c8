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
  Count sources = 0;  // The owned rows that it reads, which may be others than those it writes.

  [[nodiscard]] Count owned() const { return owned_to_owned->rows(); }
  [[nodiscard]] Count edges() const {
    return owned_to_owned->size() + owned_to_partial->size() + copy_to_owned->size() +
           copy_to_partial->size();
  }
  // One rank uses no block but the interior. The others' offsets alone would be as long as its
  // vertices.
  [[nodiscard]] bool has_peers() const { return copies.lent.rows() > 1; }
  [[nodiscard]] ScaledEdges interior() const {
    return {owned_to_owned, sources, source_scale, destination_scale, owned_to_owned->weights};
  }
};

// May leave out the interior edges of destinations whose scale is zero. An undirected graph may
// instead share its interior block with its transpose. The flag is Device::shares_edges().
RoutePlan transposed(const RoutePlan& plan, bool shares_edges);

}  // namespace halognn
