// When a run checkpoints, and when it stops early to be resumed.
// A new checkpoint replaces the earlier one only after the next epoch has shown that training can
// go on from it, or at once if the run stops. So the disk needs room for two.
#pragma once

#include "train/checkpoint.h"

namespace halognn {

// What follows each epoch.
struct EpochHooks {
  std::function<void(const EpochRecord&)> log;      // It runs on the root, and may fail.
  std::function<void(const EpochRecord&)> observe;  // It runs on every rank.
  EndsNow ends_now;  // The root's, if it has one, may end the run early.
};

// Collective. Runs the epochs that are left, and checkpoints between them.
Ending run_epochs(Communicator& ranks, EpochLoop& loop, Checkpoints& checkpoints,
                  const CheckpointOptions& checkpointing, const Stopwatch& since_start,
                  const EpochHooks& hooks);

// Collective. Returns why it could not, if so, since the model can still be saved.
std::string save_last_checkpoint(Communicator& ranks, Checkpoints& checkpoints,
                                 const LoopState& state, const CheckpointOptions& checkpointing);

}  // namespace halognn
