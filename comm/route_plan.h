// One direction of a shard's aggregation, on the host. The backward plan is the forward one
// transposed, with copies and partials in each other's place, so one exchange serves both.
#pragma once

#include <memory>
#include <vector>

#include "graph/shard.h"

namespace halognn {

// Plans share their blocks with each other and with the CPU device.
struct RoutePlan {
  std::shared_ptr<const Csr> owned_to_owned;
  std::shared_ptr<const Csr> owned_to_partial;
  std::shared_ptr<const Csr> copy_to_owned;
  std::shared_ptr<const Csr> copy_to_partial;
  Replicas copies;
  Replicas partials;
  std::vector<float> source_scale;  // Empty for ones.
  std::vector<float> destination_scale;
  bool two_rounds = false;  // On some rank, partials wait for copies.

  [[nodiscard]] Count owned() const { return owned_to_owned->rows(); }
};

// Leaves out the interior edges of destinations whose scale is zero.
RoutePlan transposed(const RoutePlan& plan);

}  // namespace halognn
