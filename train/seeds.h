// One model, trained with several seeds. Each has an ordinary run in a folder of its own, and the
// folder above gets a copy of the one that is best on validation.
#pragma once

#include "train/train.h"

namespace halognn {

struct SeedsResult {
  Metric metric;
  std::vector<Scores> scores;  // Of the seeds that are finished, in their order.
  std::uint64_t best_seed = 0;
  std::optional<Count> stopped_epoch;  // Of the next seed, if the job was asked to stop.
};

// That of the lowest seed that has one.
std::optional<std::filesystem::path> first_checkpoint_of_seeds(const TrainOptions& options);

// Collective. The callbacks run on every rank, and `finished` after each seed.
SeedsResult train_seeds(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                        const EpochObserver& observe,
                        const std::function<void(const RunSummary&)>& finished);

}  // namespace halognn
