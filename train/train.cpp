#include "train/train.h"

#include <nlohmann/json.hpp>

#include "base/fingerprint.h"
#include "base/machine.h"
#include "base/stopwatch.h"
#include "comm/mpi/host_share.h"
#include "graph/shard_file.h"
#include "model/local_weights.h"
#include "model/weight_distribution.h"
#include "train/checkpoint.h"
#include "train/checkpoint_schedule.h"
#include "train/clones.h"
#include "train/config_file.h"
#include "train/load_shard.h"
#include "train/preconditions.h"
#include "train/seeds.h"
#include "train/settled_model.h"
#include "train/snapshot.h"
#include "train/stored_settings.h"

namespace halognn {
namespace {

void require_same_weights(Communicator& ranks, const Runner& runner,
                          const std::vector<float>& weights) {
  const std::vector shared(weights.begin() + runner.own_weights(),
                           weights.begin() + runner.learnt().size);
  const auto hashes = ranks.all_gather(Fingerprint().add(shared).value());
  ranks.together([&] {
    if (hashes[ranks.rank()] == hashes[0]) return;
    throw std::runtime_error(
        "the ranks ended with different weights; run one build, with the same flags, on all");
  });
}

bool has_checkpoint_to_resume(const TrainOptions& options) {
  return options.checkpointing.resume && std::filesystem::exists(checkpoint_path_in(options.run));
}

std::string divergence_message(Count epoch) {
  return fmt::format(
      "training diverged: values are not finite at epoch {}; lower --lr, or scale the features "
      "with --normalize standard",
      epoch);
}

// A run that diverged fails, but saves what it has unless that would cost an earlier model.
void save(RunFolder& folder, const Model& model, const RunSummary& summary,
          const std::string& configuration, const std::string& divergence, bool owns_checkpoint) {
  if (!divergence.empty() && folder.replaces_a_model()) {
    throw std::runtime_error(divergence + " (the earlier run is kept)");
  }
  // Resuming from an earlier run's checkpoint would replace this model.
  if (!owns_checkpoint) std::filesystem::remove(folder.checkpoint_path());
  folder.finish(model, summary, configuration);
  if (divergence.empty()) return;
  throw std::runtime_error(
      fmt::format("{} (the model of epoch {} is saved)", divergence, summary.best_epoch));
}

// The user lists them in the dataset's order, and the model may have another.
ClassWeights class_weights_for(const Model& model, ClassWeights weights,
                               const std::vector<std::string>& names) {
  if (weights.listed.empty()) return weights;
  std::map<std::string, float> by_name;
  for (std::size_t at = 0; at < names.size(); ++at) by_name[names[at]] = weights.listed[at];
  weights.listed.clear();
  for (const std::string& name : model.class_names)
    weights.listed.push_back(by_name.contains(name) ? by_name[name] : 1);
  return weights;
}

RunSettings run_settings(const TrainOptions& options, const Model& model,
                         const std::vector<std::string>& data_classes) {
  RunSettings settings = options;
  settings.evaluates = options.schedule.eval_every > 0;
  settings.loss.class_weights = class_weights_for(model, options.loss.class_weights, data_classes);
  settings.metric = model.metric;
  settings.target_scaling = model.target_scaling;
  return settings;
}

// Collective. Scores the run's weights.
RunSummary scored_summary(const EpochLoop& loop, Run& run, const Model& model,
                          const Schedule& schedule) {
  RunSummary summary = loop.summary();
  summary.task = model.task;
  if (schedule.eval_every == 0) return summary;
  summary.sheet = run.report(is_ranked(model));
  if (schedule.epochs == 0 && summary.sheet) {
    const std::vector<ScoredSplit>& splits = summary.sheet->splits;
    summary.scores = scores_by(summary.metric, {splits[0].model, splits[1].model});
  }
  return summary;
}

// Only the root checks the data and the flags, and opens the run's folder.
StartingModel open_run(std::optional<RunFolder>& folder, const TrainOptions& options,
                       const DatasetSummary& dataset, const Notify& notify) {
  const auto open = [&] {
    folder.emplace(options.run, options.replace, options.checkpointing.resume, inputs_of(options));
  };
  if (!has_checkpoint_to_resume(options)) {
    StartingModel start = starting_model(options, dataset, notify);
    check_run(options, start.model.architecture, dataset, notify);
    open();
    if (options.checkpointing.resume)
      notify(
          fmt::format("{} has no checkpoint, so the run starts at epoch 1", options.run.string()));
    return start;
  }
  open();
  ResumedRun run = check_checkpoint(folder->checkpoint_path(), options, dataset, notify);
  check_run(options, run.start.model.architecture, dataset, notify);
  if (run.beside_earlier_model) folder->disown_model();
  return std::move(run.start);
}

// Collective. Unless the root's model has weights, the seed draws them. Says whether it has.
bool start_weights(Communicator& ranks, Run& run, Model& model, std::uint64_t seed) {
  const std::vector<GlobalId>& rows = run.graph().dataset_rows();
  const bool given = ranks.root_decides(!model.weights.empty());
  run.set_weights(
      given ? scatter_weights(ranks, model.architecture, rows, std::exchange(model.weights, {}))
            : initial_weights(model.architecture, seed, rows));
  return given;
}

EarlierParts earlier_parts(const TrainOptions& options) {
  if (options.checkpointing.resume) return EarlierParts::reuse;
  return options.replace ? EarlierParts::replace : EarlierParts::keep;
}

// Collective. Empty for a run that did not diverge. Throws if no weights are left to save.
std::string divergence_of(Communicator& ranks, Ending ending, const EpochLoop& loop,
                          bool has_weights, const TrainOptions& options) {
  std::string message;
  if (ending == Ending::diverged || !has_weights)
    message = divergence_message(std::min(loop.state().epochs() + 1, options.schedule.epochs));
  ranks.together([&] {
    if (!has_weights) throw std::runtime_error(message);
  });
  return message;
}

// Collective. Scores the chosen weights, and gives them to the root's model.
RunSummary conclude(Communicator& ranks, const EpochLoop& loop, Run& run,
                    const std::vector<float>& weights, const TrainOptions& options, Model& model) {
  require_same_weights(ranks, run.model().runner(), weights);
  run.set_weights(weights);
  model.weights = gather_weights(ranks, model.architecture, run.graph().dataset_rows(), weights);
  RunSummary summary = scored_summary(loop, run, model, options.schedule);
  summary.version = options.version;
  summary.seed = options.regularisation.seed;
  summary.dataset_fingerprint = run.graph().dataset().fingerprint;
  summary.label_type = run.graph().dataset().given_types.labels;
  TrainOptions resolved = options;
  resolved.metric = model.metric;
  summary.settings = settings_json(resolved).dump();
  summary.ranks = ranks.size();
  summary.peak_rss_bytes = std::ranges::max(ranks.all_gather(peak_resident_bytes()));
  return summary;
}

// A small shard costs more for each vertex, which must not pass for a slower rank.
void set_setups(RunSummary& summary, const std::vector<RankSetup>& setups) {
  summary.setups = setups;
  const bool are_alike = std::ranges::all_of(setups, [&](const RankSetup& setup) {
    return setup.device == setups[0].device && setup.threads == setups[0].threads;
  });
  if (are_alike && summary.slowest && summary.slowest->cause() == SlowestRank::Cause::shard)
    std::ranges::fill(summary.suggested_capacities, 1);
}

FlagValues earlier_settings(const TrainOptions& options) {
  if (has_checkpoint_to_resume(options) && !options.seeds) {
    FlagValues settings = checkpoint_settings(checkpoint_path_in(options.run));
    settings.erase("--seeds");  // This folder has one of them.
    return settings;
  }
  if (options.checkpointing.resume) {
    if (const auto first = first_checkpoint_of_seeds(options)) return checkpoint_settings(*first);
  }
  if (options.initial_weights.empty()) return {};
  const std::filesystem::path path = model_path(options.initial_weights);
  TensorFile file = read_safetensors(path);
  if (!has_description(file)) return {};
  FlagValues settings = layers_by_flag(model_in(std::move(file), path).architecture);
  // Adam's first steps move every weight by the whole rate, so the usual one undoes the training.
  settings["--lr"] = {"0.001"};
  return settings;
}

struct OpenedRun {
  TrainOptions options;
  Stopwatch clock;
  // Only the root has these two.
  std::optional<RunFolder> folder;
  StartingModel start;
};

TrainResult run_opened(Communicator& ranks, OpenedRun& opened, const Compute& compute, Shard shard,
                       const Notify& notify, const EpochObserver& observe, const Referee& referee) {
  TrainOptions& options = opened.options;
  std::optional<RunFolder>& folder = opened.folder;
  const std::vector<std::string> data_classes = shard.header.dataset.class_names;
  const bool resumes = ranks.root_decides(folder && folder->resumes());
  std::optional<Shard> snapshot = settle_model(ranks, opened.start, shard, options, notify);
  Model& model = opened.start.model;
  const Metric metric = metric_of(model);
  require_scorable(ranks, shard, metric);
  if (options.schedule.epochs > 0 && !resumes)
    require_messages(ranks, snapshot ? *snapshot : shard, model.architecture, snapshot.has_value());
  const RunSettings settings = run_settings(options, model, data_classes);
  if (settings.exchange.mode == ExchangeMode::distgnn && ranks.size() > 1)
    snapshot = shard_of_clones(ranks, snapshot ? *snapshot : shard);
  RunGraphs graphs(*compute.device, ranks, std::move(shard), std::move(snapshot),
                   model.architecture, settings);
  Run run(graphs.trained, model.architecture, settings, graphs.whole());
  model.positive_class = run.positive_class();
  model.target_scaling = run.target_scaling();
  const bool has_weights = start_weights(ranks, run, model, options.regularisation.seed);
  note_exchange_limits(model.architecture, options.exchange, graphs.trained.routes().cut_share(),
                       notify);
  Checkpoints checkpoints(ranks, folder ? &*folder : nullptr, options, model, run);
  EpochLoop loop(ranks, run, options.schedule, metric,
                 resumes ? checkpoints.restore() : LoopState{});
  if (has_weights) loop.enter_starting_weights();
  ranks.on_root([&] { folder->log(loop.state().history); });
  options.checkpointing.before_epochs();
  const double setup_seconds = std::ranges::max(ranks.all_gather(opened.clock.seconds()));

  const Ending ending =
      run_epochs(ranks, loop, checkpoints, options.checkpointing, opened.clock,
                 {[&](const EpochRecord& record) { folder->log({record}); },
                  [&](const EpochRecord& record) { observe(record, metric); }, referee.ends_now});
  const Count epochs = loop.state().epochs();
  if (ending == Ending::stopped) return {epochs, {}, ending};
  if (referee.keeps_model) {
    if (!ranks.root_decides(ranks.is_root() && ending == Ending::over &&
                            referee.keeps_model(loop.state())))
      return {epochs, {}, ending};
    options.schedule.epochs = epochs;
    options.configuration = with_setting(options.configuration, "epochs", epochs);
  }
  const std::string unsaved =
      ending == Ending::over
          ? save_last_checkpoint(ranks, checkpoints, loop.state(), options.checkpointing)
          : "";
  const std::vector<float> weights = loop.finish();
  const std::string divergence = divergence_of(ranks, ending, loop, !weights.empty(), options);
  ranks.set_stage("while the model was saved");
  RunSummary summary = conclude(ranks, loop, run, weights, options, model);
  summary.setup_seconds = setup_seconds;
  set_setups(summary, compute.setups);
  ranks.on_root([&] {
    save(*folder, model, summary, options.configuration, divergence, checkpoints.owns_file());
    if (!unsaved.empty())
      throw std::runtime_error(unsaved + " (the model is saved, but not its checkpoint)");
  });
  return {summary.epochs, summary};
}

}  // namespace

TaskFacts peek_task(Communicator& ranks, const TrainOptions& options) {
  TaskFacts task;
  ranks.on_root([&] {
    try {
      task = peek_summary(options.source).task;
    } catch (const InputError&) {
      task = {};  // Data that cannot be read is refused after the flags are checked.
    }
  });
  return ranks.all_gather(task)[0];
}

FlagValues inherited_settings(Communicator& ranks, const TrainOptions& options) {
  std::string inherited;
  ranks.on_root([&] { inherited = nlohmann::json(earlier_settings(options)).dump(); });
  return nlohmann::json::parse(ranks.broadcast(inherited));
}

Inputs inputs_of(const TrainOptions& options) {
  Inputs inputs = files_of(options.source);
  inputs.push_back(model_path(options.initial_weights));
  // A run that is repeated from its own config.toml writes the same again, and so loses nothing.
  if (std::filesystem::is_regular_file(options.configuration_file) &&
      text_in(options.configuration_file) != options.configuration)
    inputs.push_back(options.configuration_file);
  return inputs;
}

void check_fresh_run(const TrainOptions& options, const DatasetSummary& dataset) {
  const Notify quiet = [](const std::string& /*told when the run starts*/) {};
  check_run(options, starting_model(options, dataset, quiet).model.architecture, dataset, quiet);
}

LoadedData load_data(Communicator& ranks, const TrainOptions& options, const RunFolder* folder,
                     const Notify& notify) {
  return {start_compute(ranks, options.compute, notify),
          load_shard(ranks, options.source, folder != nullptr ? folder->parts_folder() : "",
                     earlier_parts(options), VertexOrder::local, notify)};
}

TrainResult train(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                  const EpochObserver& observe) {
  OpenedRun opened{options};
  require_agreement(ranks, options);
  ranks.on_root([&] {
    opened.start =
        open_run(opened.folder, options, peek_summary(options.source, ranks.size()), notify);
  });
  LoadedData data = load_data(ranks, options, opened.folder ? &*opened.folder : nullptr, notify);
  return run_opened(ranks, opened, data.compute, std::move(data.shard), notify, observe, {});
}

TrainResult train_on(Communicator& ranks, const LoadedData& data, const TrainOptions& options,
                     const Notify& notify, const EpochObserver& observe, const Referee& referee) {
  OpenedRun opened{options};
  ranks.on_root(
      [&] { opened.start = open_run(opened.folder, options, data.shard.header.dataset, notify); });
  require_host_memory(ranks, snapshot_bytes(data.shard), "a second copy of the graph",
                      "train one model at a time, or use more machines");
  return run_opened(ranks, opened, data.compute, data.shard, notify, observe, referee);
}

}  // namespace halognn
