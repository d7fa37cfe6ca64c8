// A whole training run, from the data on disk to the run's folder.
#pragma once

#include "train/settings.h"

namespace halognn {

using EpochObserver = std::function<void(const EpochRecord&)>;

// A run that is asked to stop has only its epochs, and a checkpoint of them.
struct TrainResult {
  Count epochs = 0;
  std::optional<RunSummary> summary;
};

// Collective. What the run takes from its checkpoint or from its initial model, unless the user
// gives it. Only the root need see that file.
FlagValues inherited_settings(Communicator& ranks, const TrainOptions& options);

// Collective. Both callbacks run on every rank.
TrainResult train(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                  const EpochObserver& observe);

}  // namespace halognn
