#include "train/train.h"

#include <cmath>

#include "base/fingerprint.h"
#include "base/machine.h"
#include "base/stopwatch.h"
#include "model/local_weights.h"
#include "train/agreement.h"
#include "train/checkpoint.h"
#include "train/feature_statistics.h"
#include "train/load_shard.h"
#include "train/preconditions.h"
#include "train/run_epochs.h"
#include "train/run_folder.h"
#include "train/weight_sharing.h"

namespace halognn {
namespace {

void require_same_weights(Communicator& ranks, const Network& network,
                          const std::vector<float>& weights) {
  const std::vector shared(weights.begin() + network.own_weights(),
                           weights.begin() + network.learnt().size);
  const auto hashes = ranks.all_gather(Fingerprint().add(shared).value());
  ranks.together([&] {
    if (hashes[ranks.rank()] == hashes[0]) return;
    throw std::runtime_error(
        "the ranks ended with different weights; run one build, with the same flags, on all");
  });
}

// With inputs near 1, a fresh model's loss is near the logarithm of the number of classes.
void warn_of_large_features(const TrainOptions& options, const Model& model, double first_loss,
                            const Notify& notify) {
  const bool fresh = options.initial_weights.empty() && options.normalise == Normalise::none;
  if (!fresh || model.multi_label || first_loss < 5 * std::log(model.architecture.classes() + 1))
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
          const std::string& divergence, bool owns_checkpoint) {
  if (!divergence.empty() && folder.replaces_a_model()) {
    throw std::runtime_error(divergence + " (the earlier run is kept)");
  }
  // Resuming from an earlier run's checkpoint would replace this model.
  if (!owns_checkpoint) std::filesystem::remove(folder.checkpoint_path());
  folder.finish(model, summary);
  if (divergence.empty()) return;
  throw std::runtime_error(
      fmt::format("{} (the model of epoch {} is saved)", divergence, summary.best_epoch));
}

// Collective. Everything but the weights. It fills and scales the shard's features.
Model model_for(Communicator& ranks, const TrainOptions& options, Shard& shard) {
  const DatasetSummary& dataset = shard.header.dataset;
  Model model{.architecture = fitted_architecture(options.architecture, dataset, options.source,
                                                  options.schedule.epochs > 0),
              .class_names = dataset.class_names,
              .multi_label = dataset.multi_label,
              .feature_names = dataset.feature_names.names,
              .undirected = dataset.profile && dataset.edges > 0 && dataset.profile->one_way == 0,
              .weighted = dataset.weighted,
              .edge_type_names = dataset.edge_type_names,
              .edge_feature_names = dataset.edge_feature_names.names,
              .dataset_fingerprint = dataset.features == 0 ? dataset.fingerprint : 0};
  fit_inputs(ranks, options.normalise, shard, model);
  return model;
}

// Collective. Scores the trainer's weights.
RunSummary scored_summary(const EpochLoop& loop, Trainer& trainer, const Model& model,
                          const Schedule& schedule) {
  RunSummary summary = loop.summary();
  summary.class_names = model.class_names;
  if (schedule.eval_every == 0) return summary;

  // Ranking many classes is slow on a large graph, so it is done only on request.
  summary.evaluation = trainer.evaluate(needs_ranking(summary.metric) || model.multi_label ||
                                        model.architecture.classes() == 2);
  if (schedule.epochs == 0 && summary.evaluation)
    summary.scores = scores_by(summary.metric, *summary.evaluation);
  return summary;
}

// The root's part of the start. Returns the weights of --init-weights, if there are any.
std::vector<float> open_run(std::optional<RunFolder>& folder, const TrainOptions& options,
                            Count rank_count, const Notify& notify) {
  const DatasetSummary dataset = peek_summary(options.source, rank_count);
  std::vector<float> weights = check_run(options, dataset, notify).initial_weights;
  folder.emplace(options.run, options.replace, options.survival.resume, options.configuration);
  if (folder->resumes() && check_checkpoint(folder->checkpoint_path(), options, dataset, notify))
    folder->disown_model();
  return weights;
}

// Collective. Without any `given` on the root, the seed draws them.
void start_weights(Communicator& ranks, Trainer& trainer, const Architecture& architecture,
                   std::uint64_t seed, std::vector<float> given) {
  const std::vector<GlobalId>& rows = trainer.model().dataset_rows();
  if (ranks.root_decides(given.empty()))
    return trainer.set_weights(initial_weights(architecture, seed, rows));
  trainer.set_weights(scatter_weights(ranks, architecture, rows, std::move(given)));
}

EarlierParts earlier_parts(const TrainOptions& options) {
  if (options.survival.resume) return EarlierParts::reuse;
  return options.replace ? EarlierParts::replace : EarlierParts::keep;
}

// Collective. Scores the chosen weights, and gives them to the root's model.
RunSummary conclude(Communicator& ranks, const EpochLoop& loop, Trainer& trainer,
                    const std::vector<float>& weights, const Schedule& schedule, Model& model) {
  require_same_weights(ranks, trainer.model().network(), weights);
  trainer.set_weights(weights);
  model.weights =
      gather_weights(ranks, model.architecture, trainer.model().dataset_rows(), weights);
  RunSummary summary = scored_summary(loop, trainer, model, schedule);
  summary.ranks = ranks.size();
  summary.peak_rss_bytes = std::ranges::max(ranks.all_gather(peak_resident_bytes()));
  return summary;
}

}  // namespace

TrainResult train(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                  const EpochObserver& observe) {
  const Stopwatch clock;
  require_agreement(ranks, options);
  std::optional<RunFolder> folder;
  std::vector<float> weights;
  ranks.on_root([&] { weights = open_run(folder, options, ranks.size(), notify); });
  const Compute compute = start_compute(ranks, options.compute, notify);
  Shard shard = load_shard(ranks, options.source, folder ? folder->parts_folder() : "",
                           earlier_parts(options), notify);

  const Metric metric = metric_for(options, shard.header.dataset);
  require_scorable(ranks, shard, metric);
  Model model = model_for(ranks, options, shard);
  Trainer trainer(*compute.device, ranks, std::move(shard), model.architecture,
                  options.regularisation, options.optimiser, options.exchange,
                  options.class_weights);
  start_weights(ranks, trainer, model.architecture, options.regularisation.seed,
                std::move(weights));
  note_exchange_limits(model.architecture, options.exchange, trainer.model().graph().cut_share(),
                       notify);
  Checkpoints checkpoints(ranks, folder ? &*folder : nullptr, options, model.architecture, trainer);
  const bool resumes = ranks.root_decides(folder && folder->resumes());
  EpochLoop loop(ranks, trainer, options.schedule, metric,
                 resumes ? checkpoints.restore() : LoopState{});
  ranks.on_root([&] {
    for (const EpochRecord& record : loop.state().history) folder->log(record);
  });
  const double setup_seconds = std::ranges::max(ranks.all_gather(clock.seconds()));

  const Ending ending =
      run_epochs(ranks, loop, checkpoints, options.survival, clock, [&](const EpochRecord& record) {
        ranks.on_root([&] { folder->log(record); });
        if (record.epoch == 1) warn_of_large_features(options, model, record.loss, notify);
        observe(record);
      });
  if (ending == Ending::stopped) return {loop.state().epochs()};
  const std::string unsaved =
      ending == Ending::over
          ? save_last_checkpoint(ranks, checkpoints, loop.state(), options.survival)
          : "";
  weights = loop.finish();
  const std::string divergence =
      ending == Ending::diverged || weights.empty()
          ? divergence_message(std::min(loop.state().epochs() + 1, options.schedule.epochs))
          : "";
  ranks.together([&] {
    if (weights.empty()) throw std::runtime_error(divergence);
  });
  RunSummary summary = conclude(ranks, loop, trainer, weights, options.schedule, model);
  summary.setup_seconds = setup_seconds;
  summary.setups = compute.setups;
  ranks.on_root([&] {
    save(*folder, model, summary, divergence, checkpoints.owns_file());
    if (!unsaved.empty())
      throw std::runtime_error(unsaved + " (the model is saved, but not its checkpoint)");
  });
  return {summary.epochs, summary};
}

}  // namespace halognn
