// A whole training run, from the data on disk to the run's folder.
#pragma once

#include "train/settings.h"

namespace halognn {

using EpochObserver = std::function<void(const EpochRecord&, const Metric&)>;

// A run that is asked to stop has only its epochs, and a checkpoint of them.
struct TrainResult {
  Count epochs = 0;
  std::optional<RunSummary> summary;
};

// Both are collective, and only the root need see the files.
TaskFacts peek_task(Communicator& ranks, const TrainOptions& options);
// What the run takes from its checkpoint or from its initial model, unless the user gives it.
FlagValues inherited_settings(Communicator& ranks, const TrainOptions& options);

// Collective. Both callbacks run on every rank.
TrainResult train(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                  const EpochObserver& observe);

}  // namespace halognn
