#include "train/epoch_loop.h"

#include <cmath>

#include "base/stopwatch.h"

namespace halognn {

std::optional<EpochRecord> EpochLoop::run(Count epoch) {
  struct Cost {
    double seconds;
    double wait_seconds;
    Count halo_bytes;
  };
  const Stopwatch clock;
  const Cost before{0, ranks_.wait_seconds(), trainer_.model().graph().halo_bytes()};
  EpochRecord record{.epoch = epoch, .loss = trainer_.find_gradients(epoch)};
  if (!std::isfinite(record.loss)) return std::nullopt;
  trainer_.step(epoch);
  const Cost mine{clock.seconds(), ranks_.wait_seconds() - before.wait_seconds,
                  trainer_.model().graph().halo_bytes() - before.halo_bytes};
  for (const Cost& cost : ranks_.all_gather(mine)) {
    record.seconds = std::max(record.seconds, cost.seconds);
    record.wait_seconds += cost.wait_seconds / static_cast<double>(ranks_.size());
    record.halo_bytes += cost.halo_bytes;
  }
  if (eval_every_ > 0 && (epoch % eval_every_ == 0 || epoch == epochs_)) {
    record.scores = trainer_.evaluate();
  }
  keep_if_best(record);
  history_.push_back(record);
  return record;
}

void EpochLoop::keep_if_best(const EpochRecord& record) {
  const bool never_validated = record.epoch == epochs_ && !best_.scores.valid;
  if (record.scores.valid <= best_.scores.valid && !never_validated) return;
  std::vector<float> weights = trainer_.weights();
  if (!std::ranges::all_of(weights, [](float weight) { return std::isfinite(weight); })) return;
  best_ = record;
  best_weights_ = std::move(weights);
}

RunSummary EpochLoop::summary() const {
  RunSummary summary{.epochs = std::ssize(history_),
                     .best_epoch = best_.epoch,
                     .scores = best_.scores,
                     .final_loss = history_.back().loss};
  std::vector<double> seconds;
  Count later_bytes = 0;
  for (const EpochRecord& record : history_) {
    seconds.push_back(record.seconds);
    if (record.epoch > 1 || history_.size() == 1) later_bytes += record.halo_bytes;
  }
  std::sort(seconds.begin(), seconds.end());
  summary.epoch_seconds = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
  summary.halo_bytes_per_epoch = later_bytes / std::max<Count>(summary.epochs - 1, 1);
  return summary;
}

}  // namespace halognn
