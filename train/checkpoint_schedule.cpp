#include "train/checkpoint_schedule.h"

namespace halognn {

Ending run_epochs(Communicator& ranks, EpochLoop& loop, Checkpoints& checkpoints,
                  const CheckpointOptions& checkpointing, const Stopwatch& since_start,
                  const std::function<void(const EpochRecord&)>& observe, const EndsNow& ends_now) {
  constexpr double checkpoint_seconds = 300;
  constexpr double work_per_save = 20;  // This keeps a slow disk to a small share of the time.
  struct Wish {
    bool save;
    bool stop;
    bool end;
  };
  Stopwatch since_save;
  double save_seconds = 0;
  while (!loop.is_over()) {
    ranks.set_stage(fmt::format("in epoch {}", loop.state().epochs() + 1));
    const auto record = loop.run_epoch();
    // Only the next step shows that a run can go on from the weights that were written.
    const Stopwatch committing;
    checkpoints.commit();
    save_seconds += committing.seconds();
    if (!record) return Ending::diverged;
    const auto& every = checkpointing.every;
    const bool due =
        every ? *every > 0 && record->epoch % *every == 0
              : since_save.seconds() >= std::max(checkpoint_seconds, work_per_save * save_seconds);
    const bool late =
        checkpointing.time_limit && since_start.seconds() >= *checkpointing.time_limit;
    const bool ends = ranks.is_root() && ends_now && !loop.is_over() && ends_now(loop.state());
    const std::vector<Wish> wishes =
        ranks.all_gather(Wish{due, late || checkpointing.stop_requested(), ends});
    if (wishes[0].end) loop.end_here();
    observe(loop.state().history.back());
    const bool stop = std::ranges::any_of(wishes, &Wish::stop);
    if (loop.is_over() || !(wishes[0].save || stop)) continue;
    since_save = {};
    if (!checkpoints.write(loop.state())) return Ending::diverged;
    if (stop) {
      checkpoints.commit();
      return Ending::stopped;
    }
    save_seconds = since_save.seconds();
    since_save = {};
  }
  return Ending::over;
}

std::string save_last_checkpoint(Communicator& ranks, Checkpoints& checkpoints,
                                 const LoopState& state, const CheckpointOptions& checkpointing) {
  try {
    // An older checkpoint must not stay, since resuming from it would replace the newer model.
    const bool wanted = checkpointing.every != 0 || checkpoints.owns_file();
    if (ranks.root_decides(wanted && state.epochs() > 0)) checkpoints.write(state, true);
    checkpoints.commit();
  } catch (const SharedError& error) {
    return error.what();
  }
  return {};
}

}  // namespace halognn
