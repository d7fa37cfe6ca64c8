// Runs and times epochs, evaluates on schedule, and remembers the best weights.
#pragma once

#include "train/records.h"

namespace halognn {

struct Schedule {
  Count epochs = 200;
  Count eval_every = 5;  // The last epoch is evaluated too, unless this is 0.
  Count patience = 0;    // Epochs without a better validation score that end the run; 0 for never.
};

class EpochLoop {
 public:
  EpochLoop(Communicator& ranks, Trainer& trainer, const Schedule& schedule, Metric metric)
      : ranks_(ranks),
        trainer_(trainer),
        schedule_(schedule),
        metric_(metric),
        per_rank_(ranks.size()) {}

  [[nodiscard]] bool is_over() const {
    return std::ssize(history_) == schedule_.epochs || is_out_of_patience();
  }
  // Collective. Returns nothing if the loss, or an evaluated output, is not finite.
  std::optional<EpochRecord> run(Count epoch);

  // Those of the earliest best validation score, or else of the last epoch. Empty until then.
  [[nodiscard]] const std::vector<float>& best_weights() const { return best_weights_; }
  // Collective. The part of the summary that the epochs decide.
  [[nodiscard]] RunSummary summary() const;

 private:
  void keep_if_best(const EpochRecord& record);
  [[nodiscard]] bool is_out_of_patience() const;

  Communicator& ranks_;
  Trainer& trainer_;
  Schedule schedule_;
  Metric metric_;
  std::vector<Costs> per_rank_;
  std::vector<double> busy_seconds_;  // This rank's, in each epoch.
  std::vector<EpochRecord> history_;
  EpochRecord best_;
  std::vector<float> best_weights_;
};

}  // namespace halognn
