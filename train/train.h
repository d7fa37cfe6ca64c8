// A whole training run, from the data on disk to the run's folder.
#pragma once

#include "train/run_folder.h"
#include "train/settings.h"

namespace halognn {

using EpochObserver = std::function<void(const EpochRecord&, const Metric&)>;

// A run that is asked to stop has only its epochs, and a checkpoint of them.
struct TrainResult {
  Count epochs = 0;
  std::optional<RunSummary> summary;
  Ending ending = Ending::over;
};

// Judges a run that is a trial. Only the root's is asked.
struct Referee {
  // After each epoch. The run then ends as if it had been given so many.
  EndsNow ends_now;
  // At the end. Unless it says so, or if the run diverged, nothing is saved and there is no
  // summary.
  std::function<bool(const LoopState&)> keeps_model;
};

// What a job loads once for all its runs.
struct LoadedData {
  Compute compute;
  Shard shard;
};

// Both are collective, and only the root need see the files.
TaskFacts peek_task(Communicator& ranks, const TrainOptions& options);
// What the run takes from its checkpoint or from its initial model, unless the user gives it.
FlagValues inherited_settings(Communicator& ranks, const TrainOptions& options);

// Collective. Both callbacks run on every rank.
TrainResult train(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                  const EpochObserver& observe);

// Collective. Only the root has a `folder`, which gets any shards that must be made.
LoadedData load_data(Communicator& ranks, const TrainOptions& options, const RunFolder* folder,
                     const Notify& notify);
// Collective. The same run as train()'s, on a copy of the shard.
TrainResult train_on(Communicator& ranks, const LoadedData& data, const TrainOptions& options,
                     const Notify& notify, const EpochObserver& observe,
                     const Referee& referee = {});

// Refuses a fresh run that the data cannot honour, without loading it.
void check_fresh_run(const TrainOptions& options, const DatasetSummary& dataset);
// The files that the run reads, and so must not replace.
Inputs inputs_of(const TrainOptions& options);

}  // namespace halognn
