// Everything that a user can set for a training run. To add a setting, add its variable here and
// its row to the table in settings.cpp. A layer's settings are in model/layer_spec.h.
#pragma once

#include <filesystem>
#include <functional>

#include "model/inputs/feature_scaling.h"
#include "train/compute.h"
#include "train/epoch_loop.h"

namespace halognn {

struct CheckpointOptions {
  bool resume = false;
  std::optional<Count> every;        // In epochs, with 0 for never. Otherwise the clock decides.
  std::optional<double> time_limit;  // In seconds.
  // It is asked between epochs. If it says so on any rank, the run checkpoints and stops.
  std::function<bool()> stop_requested = [] { return false; };
  // It is called at the point from which there is work to lose.
  std::function<void()> before_epochs = [] {};
};

Setting other_edges_setting(bool& allowed);
Setting input_dropout_setting(float& rate);

struct TrainOptions : RunSettings {
  std::filesystem::path source;
  std::filesystem::path run;
  bool replace = false;
  std::filesystem::path initial_weights;  // If it is empty, the seed draws them.
  bool other_edges = false;
  std::string layer_norm_mode;
  std::filesystem::path trace;
  Normalise normalise = Normalise::automatic;
  bool inductive = false;
  std::string decoder;  // It is empty if the examples are nodes.
  std::optional<Count> seeds;
  Schedule schedule;
  CheckpointOptions checkpointing;
  ComputeOptions compute;

  // These are not set directly.
  Architecture architecture;                 // The data decides its features and classes.
  std::string configuration;                 // It is saved with the run, as config.toml.
  std::filesystem::path configuration_file;  // The one that the user gave, if any.
  std::string version;                       // The program's.

  Settings settings();
};

}  // namespace halognn
