#include "train/train.h"

#include <cmath>

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/machine.h"
#include "base/stopwatch.h"
#include "train/agreement.h"
#include "train/feature_statistics.h"
#include "train/load_shard.h"
#include "train/preconditions.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

void require_same_weights(Communicator& ranks, const std::vector<float>& weights) {
  const auto hashes = ranks.all_gather(Fingerprint().add(weights).value());
  ranks.together([&] {
    if (hashes[ranks.rank()] == hashes[0]) return;
    throw std::runtime_error(
        "the ranks ended with different weights; run one build, with the same flags, on all");
  });
}

void warn_of_a_wide_cut(const ExchangeOptions& exchange, double cut_share, const Notify& notify) {
  if (exchange.mode != ExchangeMode::delayed || cut_share <= 0.5) return;
  notify(fmt::format(
      "warning: {:.0f}% of the edges join different owners, and delayed exchange can then "
      "diverge; watch the loss, or use fewer parts, --method cover or --exchange exact",
      100 * cut_share));
}

// With inputs near 1, a fresh model's loss is near the logarithm of the number of classes.
void warn_of_large_features(const TrainOptions& options, const Model& model, double first_loss,
                            const Notify& notify) {
  const bool fresh = options.initial_weights.empty() && options.normalise == Normalise::none;
  if (!fresh || model.multi_label || first_loss < 5 * std::log(model.architecture.classes + 1))
    return;
  notify(
      "warning: the first loss is high, so the features are probably large; try --normalize "
      "standard");
}

std::string divergence_message(Count epoch) {
  return fmt::format(
      "training diverged: values are not finite at epoch {}; lower --lr, or scale the features "
      "down",
      epoch);
}

// A run that diverged fails, but saves what it has unless that would cost an earlier model.
void save(RunFolder& folder, const Model& model, const RunSummary& summary,
          const std::string& divergence) {
  if (!divergence.empty() && folder.replaces_a_model()) {
    throw std::runtime_error(divergence + " (the earlier run is kept)");
  }
  folder.finish(model, summary);
  if (divergence.empty()) return;
  throw std::runtime_error(
      fmt::format("{} (the model of epoch {} is saved)", divergence, summary.best_epoch));
}

// Collective. Everything but the weights. It normalises the shard's features.
Model model_for(Communicator& ranks, const TrainOptions& options, Shard& shard) {
  const DatasetSummary& dataset = shard.header.dataset;
  Model model{.architecture = fitted_architecture(options.architecture, dataset, options.source,
                                                  options.schedule.epochs > 0),
              .class_names = dataset.class_names,
              .multi_label = dataset.multi_label,
              .normalisation =
                  fit_normalisation(ranks, options.normalise, shard.nodes.features, dataset.nodes),
              .feature_names = dataset.feature_names,
              .undirected = dataset.profile && dataset.edges > 0 && dataset.profile->one_way == 0};
  ranks.together([&] { normalise(shard.nodes.features, model.normalisation); });
  return model;
}

// Collective. Scores the weights that are to be saved.
RunSummary scored_summary(const EpochLoop& loop, Trainer& trainer, const Model& model,
                          const Schedule& schedule) {
  RunSummary summary = loop.summary();
  summary.class_names = model.class_names;
  if (schedule.eval_every == 0) return summary;
  trainer.set_weights(model.weights);
  // Ranking many classes is slow on a large graph, so it is done only on request.
  summary.evaluation = trainer.evaluate(needs_ranking(summary.metric) || model.multi_label ||
                                        model.architecture.classes == 2);
  if (schedule.epochs == 0 && summary.evaluation)
    summary.scores = scores_by(summary.metric, *summary.evaluation);
  return summary;
}

}  // namespace

RunSummary train(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                 const EpochObserver& observe) {
  const Stopwatch clock;
  require_agreement(ranks, options);
  std::optional<RunFolder> folder;
  std::vector<float> weights;
  ranks.on_root([&] {
    const DatasetSummary dataset = peek_summary(options.source, ranks.size());
    const Architecture architecture = fitted_architecture(
        options.architecture, dataset, options.source, options.schedule.epochs > 0);
    check_options(options, dataset, notify);
    if (!options.initial_weights.empty())
      weights = read_weights(options.initial_weights, architecture);
    folder.emplace(options.run, options.replace, options.configuration);
  });
  const Compute compute = start_compute(ranks, options.compute, notify);
  Shard shard = load_shard(ranks, options.source, folder ? folder->parts_folder() : "",
                           options.replace, notify);

  const Metric metric = metric_for(options, shard.header.dataset);
  require_scorable(ranks, shard, metric);
  Model model = model_for(ranks, options, shard);
  Trainer trainer(*compute.device, ranks, std::move(shard), model.architecture,
                  options.regularisation, options.optimiser, options.exchange,
                  options.class_weights);
  weights = ranks.broadcast(std::move(weights));
  trainer.set_weights(
      weights.empty() ? initial_weights(model.architecture, options.regularisation.seed) : weights);
  warn_of_a_wide_cut(options.exchange, trainer.model().graph().cut_share(), notify);
  const double setup_seconds = std::ranges::max(ranks.all_gather(clock.seconds()));

  EpochLoop loop(ranks, trainer, options.schedule, metric);
  Count epoch = 1;
  for (; !loop.is_over(); ++epoch) {
    const auto record = loop.run(epoch);
    if (!record) break;
    ranks.on_root([&] { folder->log(*record); });
    if (epoch == 1) warn_of_large_features(options, model, record->loss, notify);
    observe(*record);
  }

  model.weights = options.schedule.epochs == 0 ? trainer.weights() : loop.best_weights();
  const bool diverged = !loop.is_over() || model.weights.empty();
  const std::string divergence =
      diverged ? divergence_message(std::min(epoch, options.schedule.epochs)) : "";
  ranks.together([&] {
    if (model.weights.empty()) throw std::runtime_error(divergence);
  });
  require_same_weights(ranks, model.weights);

  RunSummary summary = scored_summary(loop, trainer, model, options.schedule);
  summary.setup_seconds = setup_seconds;
  summary.peak_rss_bytes = std::ranges::max(ranks.all_gather(peak_resident_bytes()));
  summary.ranks = ranks.size();
  summary.setups = compute.setups;
  ranks.on_root([&] { save(*folder, model, summary, divergence); });
  return summary;
}

}  // namespace halognn
