// When a run checkpoints, and when it stops early to be resumed.
#pragma once

#include "train/checkpoint.h"

namespace halognn {

// Collective. Runs the epochs that are left, and checkpoints between them. The root's `ends_now`,
// if it has one, may end the run early.
Ending run_epochs(Communicator& ranks, EpochLoop& loop, Checkpoints& checkpoints,
                  const CheckpointOptions& checkpointing, const Stopwatch& since_start,
                  const std::function<void(const EpochRecord&)>& observe, const EndsNow& ends_now);

// Collective. Returns why it could not, if so, since the model can still be saved.
std::string save_last_checkpoint(Communicator& ranks, Checkpoints& checkpoints,
                                 const LoopState& state, const CheckpointOptions& checkpointing);

}  // namespace halognn
