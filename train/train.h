// A whole training run, from the data on disk to the run's folder.
#pragma once

#include <filesystem>
#include <functional>

#include "model/normalisation.h"
#include "train/compute.h"
#include "train/epoch_loop.h"

namespace halognn {

struct Survival {
  bool resume = false;
  std::optional<Count>
      checkpoint_every;              // In epochs, with 0 for never. Otherwise the clock decides.
  std::optional<double> time_limit;  // In seconds.
  // Asked between epochs. If it says so on any rank, the run checkpoints and stops.
  std::function<bool()> stop_requested = [] { return false; };
};

struct TrainOptions {
  std::filesystem::path source;  // A dataset or a folder of shards.
  std::filesystem::path run;
  std::filesystem::path initial_weights;  // Empty to draw them from the seed.
  bool replace = false;
  std::string configuration;  // Saved with the run, as config.toml.

  Architecture architecture;  // The data decides its features and classes.
  Regularisation regularisation;
  OptimiserOptions optimiser;
  ExchangeOptions exchange;
  ComputeOptions compute;
  Schedule schedule;
  Survival survival;
  std::optional<Metric> metric;
  ClassWeights class_weights;
  Normalise normalise = Normalise::none;
};

// Unless the user chooses, it is accuracy, or micro F1 for multi-label data.
inline Metric metric_for(const TrainOptions& options, const DatasetSummary& dataset) {
  return options.metric.value_or(dataset.multi_label ? Metric::f1_micro : Metric::accuracy);
}

using EpochObserver = std::function<void(const EpochRecord&)>;

// A run that is asked to stop has only its epochs, and a checkpoint of them.
struct TrainResult {
  Count epochs = 0;
  std::optional<RunSummary> summary;
};

// Collective. Both callbacks run on every rank.
TrainResult train(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                  const EpochObserver& observe);

}  // namespace halognn
