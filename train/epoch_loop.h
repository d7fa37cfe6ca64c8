// Runs and times epochs, evaluates on schedule, and remembers the best weights.
#pragma once

#include <array>

#include "train/records.h"

namespace halognn {

struct Schedule {
  Count epochs = 200;
  Count eval_every = 5;  // The last epoch is evaluated too, unless this is 0.
  Count patience = 0;    // Epochs without a better validation score that end the run; 0 for never.
};

// What the epochs so far have left, which is the same however many more there are to be.
struct LoopState {
  std::vector<EpochRecord> history;
  Count best_epoch = 0;  // It is the best of the scheduled evaluations.
  std::vector<float> best_weights;
  Scores start;  // Weights that the user gave compete as epoch 0.

  [[nodiscard]] Count epochs() const { return std::ssize(history); }
};

enum class Ending { over, diverged, stopped };

// What the ranks want done after an epoch.
enum class Wish { save, stop, end, fail };
using Votes = std::array<Count, 4>;  // For each wish, how many have it.

using EndsNow = std::function<bool(const LoopState&)>;

class EpochLoop {
 public:
  // Collective.
  EpochLoop(Communicator& ranks, Run& run, const Schedule& schedule, const Metric& metric,
            LoopState state);

  [[nodiscard]] const LoopState& state() const { return state_; }
  [[nodiscard]] bool is_over() const {
    return state_.epochs() >= schedule_.epochs || is_out_of_patience();
  }
  // Collective. Scores the run's weights as those to beat.
  void enter_starting_weights();
  // Collective, as are the rest. Returns nothing if the loss, or an evaluated output, is not
  // finite. `vote` is asked late in the epoch, and then votes() has the sum over the ranks.
  std::optional<EpochRecord> run_epoch(const std::function<Votes()>& vote);
  [[nodiscard]] const Votes& votes() const { return votes_; }
  // Makes the latest epoch the last.
  void end_here();

  // Settles on the best validation score, or else on the last epoch. Returns its weights,
  // which are empty if there are no finite ones.
  std::vector<float> finish();
  // The part of the summary that the epochs decide.
  [[nodiscard]] RunSummary summary() const;

 private:
  // Finds the gradient and takes the step. Returns nothing if the loss is not finite.
  std::optional<EpochRecord> train(Count epoch, const std::function<Votes()>& vote);
  // Scores the run's weights, unless they give outputs that are not finite.
  std::optional<Scores> score(bool fits_statistics);
  // The run's weights are those of the last epoch.
  void keep_last_if_best(bool even_without_score);
  [[nodiscard]] EpochRecord best() const {
    return state_.best_epoch > 0 ? state_.history[state_.best_epoch - 1]
                                 : EpochRecord{.scores = state_.start};
  }
  void note_score(const EpochRecord& record);
  [[nodiscard]] bool is_out_of_patience() const;

  Communicator& ranks_;
  Run& run_;
  Schedule schedule_;
  Metric metric_;
  LoopState state_;
  std::optional<double> record_score_;  // The best validation score so far.
  Count record_epoch_ = 0;              // The first epoch that had it.
  Votes votes_{};
  Costs spent_;                       // By this rank, in the epochs of this job.
  std::vector<double> busy_seconds_;  // It has an entry for each epoch that this job has run.
};

// Collective.
bool all_finite(Communicator& ranks, const std::vector<float>& values);

}  // namespace halognn
