// Decides a run's settings. A flag comes first, then a layer's own line in the configuration file,
// then the file's other lines, then the earlier run that this one goes on from, then the default.
#pragma once

#include "train/config_file.h"
#include "train/settings.h"

namespace halognn {

// The settings that apply to all layers at once.
//
// The default model is small because no change to it is safe on every graph; the "tuning" script in
// scripts/measure tries some with --changes. Weight decay helps where the features are words, and
// ruins learned rows. A head with layer norm comes closest, but takes up to twice the time, and its
// weights do not fit PyTorch Geometric's stock models.
struct StackOptions {
  LayerSpec layer;
  Count depth = 2;

  Settings settings();
};

struct Configuration {
  GivenValues flags;
  ConfigFile file;
  TaskFacts task;  // It decides some defaults.

  [[nodiscard]] bool gives(const std::string& key) const {
    return flags.contains(key) || file.run.contains(key);
  }

  // Refuses a key that no setting has, and reads the settings that depend on no other. They say
  // which ranks compute, and where an earlier run is.
  void read_first(const Settings& settings) const;

  // `inherited` is as in stored_settings.h.
  [[nodiscard]] Architecture architecture(const FlagValues& inherited = {},
                                          bool has_decoder = false,
                                          const Additions& additions = {}) const;

  // Reads every one of the `settings`, which include those of the options. Then it gives the
  // options their architecture, and the text of their config.toml.
  void complete(TrainOptions& options, const Settings& settings, const FlagValues& inherited) const;
};

}  // namespace halognn
