#include "train/epoch_loop.h"

#include <array>
#include <cmath>

namespace halognn {

std::optional<EpochRecord> EpochLoop::run(Count epoch) {
  const Costs before = trainer_.costs();
  EpochRecord record{.epoch = epoch, .loss = trainer_.find_gradients(epoch)};
  if (!std::isfinite(record.loss)) return std::nullopt;
  trainer_.step(epoch);
  const std::vector<Costs> costs = ranks_.all_gather(trainer_.costs().since(before));
  const Costs total = total_of(costs);
  record.seconds = std::ranges::max(costs, {}, &Costs::seconds).seconds;
  record.wait_seconds = total.wait_seconds / static_cast<double>(ranks_.size());
  record.halo_bytes = total.halo_bytes;

  if (schedule_.eval_every > 0 &&
      (epoch % schedule_.eval_every == 0 || epoch == schedule_.epochs)) {
    const std::optional<Evaluation> evaluation = trainer_.evaluate(needs_ranking(metric_));
    if (!evaluation) return std::nullopt;
    record.scores = scores_by(metric_, *evaluation);
  }
  for (Count rank = 0; rank < ranks_.size(); ++rank) per_rank_[rank] += costs[rank];
  busy_seconds_.push_back(costs[ranks_.rank()].busy_seconds());
  keep_if_best(record);
  history_.push_back(record);
  return record;
}

void EpochLoop::keep_if_best(const EpochRecord& record) {
  const bool never_validated = record.epoch == schedule_.epochs && !best_.scores.valid;
  if (record.scores.valid <= best_.scores.valid && !never_validated) return;
  std::vector<float> weights = trainer_.weights();
  std::array<Count, 1> not_finite{
      std::ranges::count_if(weights, [](float weight) { return !std::isfinite(weight); })};
  ranks_.sum(not_finite);
  if (not_finite[0] > 0) return;
  best_ = record;
  best_weights_ = std::move(weights);
}

bool EpochLoop::is_out_of_patience() const {
  return schedule_.patience > 0 && !history_.empty() && history_.back().scores.valid &&
         history_.back().epoch - best_.epoch >= schedule_.patience;
}

RunSummary EpochLoop::summary() const {
  RunSummary summary{
      .metric = metric_,
      .stopped_early = is_out_of_patience() && std::ssize(history_) < schedule_.epochs,
      .epochs = std::ssize(history_),
      .best_epoch = best_.epoch,
      .scores = best_.scores,
      .per_rank = per_rank_};
  if (history_.empty()) return summary;
  summary.final_loss = history_.back().loss;
  std::vector<double> seconds;
  Count later_bytes = 0;
  for (const EpochRecord& record : history_) {
    seconds.push_back(record.seconds);
    if (record.epoch > 1 || history_.size() == 1) later_bytes += record.halo_bytes;
  }
  summary.epoch_seconds = median_of(std::move(seconds));
  // The median leaves out a GPU's slow first epoch.
  const std::vector<Count> vertices = ranks_.all_gather(trainer_.model().nodes().size());
  summary.suggested_capacities =
      relative_speeds(vertices, ranks_.all_gather(median_of(busy_seconds_)));
  summary.halo_bytes_per_epoch = later_bytes / std::max<Count>(summary.epochs - 1, 1);
  return summary;
}

}  // namespace halognn
