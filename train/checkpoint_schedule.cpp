#include "train/checkpoint_schedule.h"

#include "comm/mpi/root_work.h"

namespace halognn {
namespace {

// Says when a checkpoint is due.
class SaveClock {
 public:
  explicit SaveClock(std::optional<Count> every) : every_(every) {}

  [[nodiscard]] bool is_due(Count epoch) const {
    constexpr double checkpoint_seconds = 300;
    constexpr double work_per_save = 20;  // This keeps a slow disk to a small share of the time.
    if (every_) return *every_ > 0 && epoch % *every_ == 0;
    return since_save_.seconds() >= std::max(checkpoint_seconds, work_per_save * save_seconds_);
  }

  bool write(Checkpoints& checkpoints, const LoopState& state) {
    const Stopwatch writing;
    const bool is_written = checkpoints.write(state);
    save_seconds_ = writing.seconds();
    since_save_ = {};
    return is_written;
  }

  void commit(Checkpoints& checkpoints) {
    const Stopwatch committing;
    checkpoints.commit();
    save_seconds_ += committing.seconds();
  }

 private:
  std::optional<Count> every_;
  Stopwatch since_save_;
  double save_seconds_ = 0;
};

}  // namespace

Ending run_epochs(Communicator& ranks, EpochLoop& loop, Checkpoints& checkpoints,
                  const CheckpointOptions& checkpointing, const Stopwatch& since_start,
                  const EpochHooks& hooks) {
  const bool has_referee = ranks.root_decides(hooks.ends_now != nullptr);
  SaveClock saves(checkpointing.every);
  RootWork logging(ranks);
  Ending ending = Ending::over;
  while (ending == Ending::over && !loop.is_over()) {
    const Count epoch = loop.state().epochs() + 1;
    const auto vote = [&](bool ends = false) -> Votes {
      const bool is_late =
          checkpointing.time_limit && since_start.seconds() >= *checkpointing.time_limit;
      return {ranks.is_root() && saves.is_due(epoch), is_late || checkpointing.stop_requested(),
              ends, logging.has_failed()};
    };
    ranks.set_stage(fmt::format("in epoch {}", epoch));
    const auto record = loop.run_epoch(vote);
    // Only the next step shows that a run can go on from the weights that were written.
    saves.commit(checkpoints);
    if (!record) {
      ending = Ending::diverged;
      break;
    }
    Votes votes = loop.votes();
    // The epoch's votes are older than its evaluation, and a referee must see that.
    if (ranks.size() == 1 || has_referee || record->scores.valid) {
      votes =
          vote(ranks.is_root() && has_referee && !loop.is_over() && hooks.ends_now(loop.state()));
      ranks.sum(votes);
    }
    const auto wants = [&](Wish wish) { return votes.at(static_cast<std::size_t>(wish)) > 0; };
    if (wants(Wish::fail)) break;
    if (wants(Wish::end)) loop.end_here();
    logging.run([&] { hooks.log(loop.state().history.back()); });
    hooks.observe(loop.state().history.back());
    if (loop.is_over() || !(wants(Wish::save) || wants(Wish::stop))) continue;
    if (wants(Wish::stop)) ending = Ending::stopped;
    if (!saves.write(checkpoints, loop.state())) ending = Ending::diverged;
  }
  if (ending == Ending::stopped) checkpoints.commit();
  logging.finish();
  return ending;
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
