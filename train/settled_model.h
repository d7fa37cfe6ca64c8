// Fits a run's model and its shard to each other.
#pragma once

#include "train/starting_model.h"

namespace halognn {

// Collective. Gives every rank the root's model, and makes the shard its input. Returns what
// training sees of it, if that is not all.
std::optional<Shard> settle_model(Communicator& ranks, StartingModel& start, Shard& shard,
                                  const TrainOptions& options, const Notify& notify);

}  // namespace halognn
