#include "train/seeds.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/numbers.h"
#include "base/optional_json.h"
#include "train/checkpoint.h"
#include "train/config_file.h"
#include "train/load_shard.h"
#include "train/stored_settings.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

std::string seed_name(std::uint64_t seed) { return fmt::format("{}{}", seed_prefix, seed); }

std::map<Count, fs::path> checkpoints_of_seeds(const fs::path& run) {
  std::map<Count, fs::path> found;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(run, absent)) {
    const fs::path& folder = entry.path();
    const std::string name = folder.filename();
    if (!name.starts_with(seed_prefix) || !fs::exists(checkpoint_path_in(folder))) continue;
    if (const auto seed = parse_count(name.substr(seed_prefix.size())))
      found[*seed] = checkpoint_path_in(folder);
  }
  return found;
}

// A mean over seeds says nothing unless they had the same settings.
void require_same_settings(const fs::path& checkpoint, const TrainOptions& options) {
  for (const SettingChange& change : changes_since(checkpoint_settings(checkpoint), options)) {
    if (is_one_of(change.flag, {"--seed", "--seeds", "--epochs"})) continue;
    throw InputError(
        "{} was made with {} {}, and this run has {}; repeat it, or start afresh in another folder",
        checkpoint.string(), change.flag, change.then, change.now);
  }
}

void open_seeds(std::optional<RunFolder>& folder, const TrainOptions& options, Count rank_count) {
  const std::uint64_t last = options.regularisation.seed + options.seeds.value() - 1;
  if (std::cmp_greater(last, std::numeric_limits<Count>::max()))
    throw InputError("--seeds would go up to {}, which is too large; lower --seed", last);
  const DatasetSummary dataset = peek_summary(options.source, rank_count);
  const std::map<Count, fs::path> earlier = checkpoints_of_seeds(options.run);
  const bool resumes = options.checkpointing.resume && !earlier.empty();
  resumes ? require_same_settings(earlier.begin()->second, options)
          : check_fresh_run(options, dataset);
  if (!resumes && !options.replace && !earlier.empty()) {
    throw InputError(
        "{} already holds the runs of seeds; choose another folder, or pass --resume to continue "
        "them or --force to replace them",
        options.run.string());
  }
  if (!options.replace && fs::exists(checkpoint_path_in(options.run))) {
    throw InputError(
        "{} holds a run of one seed, which --seeds cannot continue; choose another folder, or pass "
        "--force to replace it",
        options.run.string());
  }
  folder.emplace(options.run, options.replace || resumes, false, inputs_of(options));
  if (resumes) return;
  // If this job stops early, the next must not take an earlier job's runs for this one's.
  for (const auto& [seed, checkpoint] : earlier) fs::remove(checkpoint);
}

TrainOptions options_for_seed(TrainOptions options, std::uint64_t seed, double seconds_so_far) {
  options.run /= seed_name(seed);
  options.regularisation.seed = seed;
  options.configuration = with_setting(with_setting(options.configuration, "seeds", {}), "seed",
                                       static_cast<Count>(seed));
  CheckpointOptions& checkpointing = options.checkpointing;
  options.replace |= checkpointing.resume;
  if (checkpointing.time_limit)
    checkpointing.time_limit = std::max(*checkpointing.time_limit - seconds_so_far, 0.0);
  return options;
}

std::string summary_with_seeds(const fs::path& best, const SeedsResult& result,
                               std::uint64_t first_seed) {
  auto summary = nlohmann::ordered_json::parse(text_in(best / summary_name));
  nlohmann::ordered_json& seeds = summary["seeds"];
  for (const auto& [name, split] : {std::pair("valid", &Scores::valid), {"test", &Scores::test}}) {
    const Spread spread = spread_of(result.scores, split);
    seeds[name] = {{"mean", or_null(spread.mean)}, {"deviation", or_null(spread.deviation)}};
  }
  for (std::uint64_t seed = first_seed; const Scores& scores : result.scores) {
    seeds["runs"].push_back({{"seed", seed},
                             {"folder", seed_name(seed)},
                             {"valid", or_null(scores.valid)},
                             {"test", or_null(scores.test)}});
    ++seed;
  }
  return summary.dump(2) + '\n';
}

}  // namespace

std::optional<fs::path> first_checkpoint_of_seeds(const TrainOptions& options) {
  const std::map<Count, fs::path> all = checkpoints_of_seeds(options.run);
  return all.empty() ? std::nullopt : std::optional(all.begin()->second);
}

SeedsResult train_seeds(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                        const EpochObserver& observe,
                        const std::function<void(const RunSummary&)>& finished) {
  const Stopwatch clock;
  require_agreement(ranks, options);
  std::optional<RunFolder> folder;
  ranks.on_root([&] { open_seeds(folder, options, ranks.size()); });
  const LoadedData data = load_data(ranks, options, folder ? &*folder : nullptr, notify);

  std::set<std::string> told;
  const Notify once = [&](const std::string& note) {
    if (told.insert(note).second) notify(note);
  };
  const std::uint64_t first = options.regularisation.seed;
  SeedsResult result{.best_seed = first};
  for (std::uint64_t seed = first; seed < first + options.seeds.value(); ++seed) {
    const TrainResult run =
        train_on(ranks, data, options_for_seed(options, seed, clock.seconds()), once, observe);
    if (!run.summary) {
      result.stopped_epoch = run.epochs;
      return result;
    }
    result.metric = run.summary->metric;
    result.scores.push_back(run.summary->scores);
    if (result.scores.back().beats(result.scores[result.best_seed - first], result.metric))
      result.best_seed = seed;
    finished(*run.summary);
  }
  ranks.on_root([&] {
    const fs::path best = options.run / seed_name(result.best_seed);
    folder->adopt(best,
                  {{summary_name, summary_with_seeds(best, result, first)},
                   {config_name, options.configuration}},
                  false);
  });
  return result;
}

}  // namespace halognn
