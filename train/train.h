// A whole training run, from the data on disk to the run's folder.
#pragma once

#include <filesystem>
#include <functional>

#include "model/inputs/feature_scaling.h"
#include "train/compute.h"
#include "train/epoch_loop.h"

namespace halognn {

struct CheckpointOptions {
  bool resume = false;
  std::optional<Count>
      checkpoint_every;              // In epochs, with 0 for never. Otherwise the clock decides.
  std::optional<double> time_limit;  // In seconds.
  // Asked between epochs. If it says so on any rank, the run checkpoints and stops.
  std::function<bool()> stop_requested = [] { return false; };
  // From then on, there is work to lose.
  std::function<void()> before_epochs = [] {};
};

struct TrainOptions : RunSettings {
  std::filesystem::path source;  // A dataset or a folder of shards.
  std::filesystem::path run;
  std::filesystem::path initial_weights;  // Empty to draw them from the seed.
  bool replace = false;
  std::string configuration;                 // Saved with the run, as config.toml.
  std::filesystem::path configuration_file;  // The one that the user gave, if any.
  std::string version;                       // Of the program.

  Architecture architecture;  // The data decides its features and classes.
  ComputeOptions compute;
  Schedule schedule;
  CheckpointOptions checkpointing;
  std::optional<std::string> metric;
  Normalise normalise = Normalise::automatic;
  bool other_edges = false;         // The graph may differ from that of the initial weights.
  bool layer_norm_by_node = false;  // Another program's weights were trained so.
};

using EpochObserver = std::function<void(const EpochRecord&)>;

// A run that is asked to stop has only its epochs, and a checkpoint of them.
struct TrainResult {
  Count epochs = 0;
  std::optional<RunSummary> summary;
};

// For the root. What the run takes from its checkpoint or from its initial model, unless the user
// gives it. A layer's flag has a value for each layer.
FlagValues inherited_settings(const TrainOptions& options);

// Collective. Both callbacks run on every rank.
TrainResult train(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                  const EpochObserver& observe);

}  // namespace halognn
