#include "train/epoch_loop.h"

#include <cmath>

namespace halognn {

bool all_finite(Communicator& ranks, const std::vector<float>& values) {
  return !ranks.any(std::ranges::any_of(values, [](float value) { return !std::isfinite(value); }));
}

EpochLoop::EpochLoop(Communicator& ranks, Run& run, const Schedule& schedule, const Metric& metric,
                     LoopState state)
    : ranks_(ranks),
      run_(run),
      schedule_(schedule),
      metric_(metric),
      state_(std::move(state)),
      record_score_(state_.start.valid) {
  for (const EpochRecord& record : state_.history) note_score(record);
  if (state_.epochs() == 0) return;
  if (state_.epochs() >= schedule.epochs) {
    end_here();
  } else if (EpochRecord& last = state_.history.back(); std::exchange(last.scored_as_last, false)) {
    last.scores = {};
  }
}

// A run evaluates its last epoch, wherever it was stopped or meant to end before.
void EpochLoop::end_here() {
  schedule_.epochs = state_.epochs();
  EpochRecord& last = state_.history.back();
  if (schedule_.eval_every == 0 || last.scores.valid) return;
  last.scores = score(true).value_or(Scores{});
  last.scored_as_last = true;
}

std::optional<Scores> EpochLoop::score(bool fits_statistics) {
  const Trace::Span span(ranks_.trace(), Trace::Kind::stage, "evaluation");
  const auto evaluation = run_.evaluate(metric_.needs_ranking, fits_statistics);
  return evaluation ? std::optional(scores_by(metric_, *evaluation)) : std::nullopt;
}

void EpochLoop::enter_starting_weights() {
  if (schedule_.eval_every == 0 || schedule_.epochs == 0) return;
  state_.start = score(false).value_or(Scores{});
  if (state_.start.valid) state_.best_weights = run_.weights();
  record_score_ = state_.start.valid;
}

// All that the ranks must tell each other travels while their gradients do.
std::optional<EpochRecord> EpochLoop::train(Count epoch, const std::function<Votes()>& vote) {
  enum Entry { halo_bytes = std::tuple_size_v<Votes>, working_microseconds, entries };
  const Trace::Span span(ranks_.trace(), Trace::Kind::stage, "epoch");
  const Costs before = run_.costs();
  const Stopwatch clock;
  std::array<Count, entries> sums{};
  double working_seconds = 0;
  Transfer summing;
  const double loss = run_.find_gradients(epoch, [&] {
    std::ranges::copy(vote(), sums.begin());
    working_seconds = clock.seconds() - (ranks_.wait_seconds() - before.wait_seconds);
    sums[halo_bytes] = run_.graph().routes().bytes_sent() - before.halo_bytes;
    sums[working_microseconds] = std::llround(1e6 * working_seconds);
    summing = ranks_.start_sum(sums);
  });
  summing.wait();
  std::copy_n(sums.begin(), votes_.size(), votes_.begin());
  if (!std::isfinite(loss)) return std::nullopt;
  run_.step(epoch);
  const Costs own = run_.costs().since(before);
  spent_ += own;
  busy_seconds_.push_back(own.busy_seconds());
  // The ranks end together, so one that has worked less than this one has waited that much more.
  const double more_waiting =
      ranks_.size() == 1
          ? 0
          : working_seconds - 1e-6 * ratio(sums[working_microseconds], ranks_.size());
  return EpochRecord{epoch, loss, own.seconds,
                     std::clamp(own.wait_seconds + more_waiting, 0.0, own.seconds),
                     sums[halo_bytes]};
}

std::optional<EpochRecord> EpochLoop::run_epoch(const std::function<Votes()>& vote) {
  const Count epoch = state_.epochs() + 1;
  const std::optional<EpochRecord> trained = train(epoch, vote);
  if (!trained) return std::nullopt;
  EpochRecord record = *trained;
  if (schedule_.eval_every > 0 &&
      (epoch % schedule_.eval_every == 0 || epoch == schedule_.epochs)) {
    const std::optional<Scores> scores = score(true);
    if (!scores) return std::nullopt;
    record.scores = *scores;
    record.scored_as_last = epoch % schedule_.eval_every != 0;
  }
  state_.history.push_back(record);
  note_score(record);
  if (!record.scored_as_last) keep_last_if_best(false);
  return record;
}

void EpochLoop::keep_last_if_best(bool even_without_score) {
  // A resumed run may have scores, but one that no longer evaluates ends with its last weights.
  const Scores so_far = schedule_.eval_every > 0 ? best().scores : Scores{};
  if (!state_.history.back().scores.beats(so_far, metric_) && (so_far.valid || !even_without_score))
    return;
  std::vector<float> weights = run_.weights();
  if (!all_finite(ranks_, weights)) return;
  state_.best_epoch = state_.epochs();
  state_.best_weights = std::move(weights);
}

std::vector<float> EpochLoop::finish() {
  if (schedule_.epochs == 0) return run_.weights();
  if (state_.epochs() != schedule_.epochs) return state_.best_weights;
  const bool lacks_statistics = schedule_.eval_every == 0 && run_.has_batch_norm();
  if (!lacks_statistics || score(true)) keep_last_if_best(true);
  return state_.best_weights;
}

// A loss may fall for ever, so only a better score renews the patience.
void EpochLoop::note_score(const EpochRecord& record) {
  if (record.scored_as_last || !metric_.prefers(record.scores.valid, record_score_)) return;
  record_score_ = record.scores.valid;
  record_epoch_ = record.epoch;
}

bool EpochLoop::is_out_of_patience() const {
  if (schedule_.patience == 0 || state_.epochs() == 0 || !state_.history.back().scores.valid)
    return false;
  return state_.epochs() - record_epoch_ >= schedule_.patience;
}

RunSummary EpochLoop::summary() const {
  RunSummary summary{.metric = metric_,
                     .stopped_early = is_out_of_patience() && state_.epochs() < schedule_.epochs,
                     .epochs = state_.epochs(),
                     .best_epoch = state_.best_epoch,
                     .scores = best().scores,
                     .per_rank = ranks_.all_gather(spent_)};
  if (state_.history.empty()) return summary;
  summary.final_loss = state_.history.back().loss;
  std::vector<double> seconds;
  Count later_bytes = 0;
  for (const EpochRecord& record : state_.history) {
    seconds.push_back(record.seconds);
    if (record.epoch > 1 || state_.history.size() == 1) later_bytes += record.halo_bytes;
  }
  summary.epoch_seconds = median_of(std::move(seconds));
  summary.halo_bytes_per_epoch = later_bytes / std::max<Count>(summary.epochs - 1, 1);
  if (busy_seconds_.empty()) return summary;
  // The median leaves out a GPU's slow first epoch.
  const std::vector<double> busy_seconds = ranks_.all_gather(median_of(busy_seconds_));
  summary.suggested_capacities =
      relative_speeds(ranks_.all_gather(run_.graph().nodes().size()), busy_seconds);
  summary.slowest = slowest_of(summary.per_rank, ranks_.all_gather(run_.workload()), busy_seconds);
  return summary;
}

}  // namespace halognn
