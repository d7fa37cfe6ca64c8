// Validation for a dataset that has none: a fifth of its training nodes at a time.
#pragma once

#include "comm/mpi/communicator.h"
#include "graph/shard.h"

namespace halognn {

inline constexpr Count holdout_folds = 5;

// Both calls are collective.
class Holdout {
 public:
  // Deals each class out evenly, in an order that the nodes' ids decide and the partition does not.
  Holdout(Communicator& ranks, const Shard& shard);

  // Validates on one fold, and trains on the others. Without a fold, all are training nodes again.
  void apply(Communicator& ranks, Shard& shard, std::optional<Count> fold) const;

 private:
  std::vector<LocalId> vertices_;
  std::vector<std::uint8_t> folds_;  // One for each of those.
};

}  // namespace halognn
