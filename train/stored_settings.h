// A run's settings as text, which ranks compare, and which checkpoints and summaries keep.
#pragma once

#include "train/settings.h"

namespace halognn {

// The settings whose scope is at least as wide as `narrowest`, by their flags. A layer's flag has a
// text for each layer.
FlagValues settings_by_flag(TrainOptions options, Scope narrowest);
// Only the part of that which describes the layers.
FlagValues layers_by_flag(const Architecture& architecture);

// The settings that all ranks share, as summary.json lists them.
nlohmann::ordered_json settings_json(const TrainOptions& options);

// Collective. mpirun can start ranks with different flags, so this names the first that differs
// from the root's.
void require_agreement(Communicator& ranks, const TrainOptions& options);

struct SettingChange {
  std::string flag;
  std::string then;
  std::string now;
  bool is_allowed;
};

// How a run differs from the one that stored these settings.
std::vector<SettingChange> changes_since(const FlagValues& stored, const TrainOptions& options);

}  // namespace halognn
