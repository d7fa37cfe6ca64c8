// The shard that DistGNN trains on, for --exchange distgnn.
#pragma once

#include "train/settings.h"

namespace halognn {

// Refuses what the paper's exchange has no rule for.
void check_clones(const TrainOptions& options, const Architecture& architecture,
                  const DatasetSummary& dataset);

// Collective. Every vertex that the shard holds becomes one of its own, with its features and its
// label.
Shard shard_of_clones(Communicator& ranks, const Shard& shard);

}  // namespace halognn
