// mpirun can start ranks with different flags. Those that shape the messages or the model must
// agree.
#pragma once

#include "train/train.h"

namespace halognn {

// Each flag that decides a run's results, with its value. The layers' come last, one after another.
std::vector<std::pair<std::string, std::string>> shared_settings(const TrainOptions& options);

// Collective. Names the first flag that differs from the root's.
void require_agreement(Communicator& ranks, const TrainOptions& options);

// The shared settings, where a layer's flag has a value for each layer.
FlagValues settings_by_flag(const TrainOptions& options);

}  // namespace halognn
