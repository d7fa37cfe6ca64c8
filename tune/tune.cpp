#include "tune/tune.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "train/load_shard.h"
#include "train/stored_settings.h"
#include "tune/holdout.h"
#include "tune/preparation.h"
#include "tune/search.h"
#include "tune/trial_folders.h"

namespace halognn {
namespace {

constexpr Count usual_trials = 30;
constexpr Count usual_seeds = 3;

// One rank's side of a search. The root decides, and tells the others which run comes next.
class Tuner {
 public:
  Tuner(Communicator& ranks, TuneOptions& options, const SearchSpace& space,
        std::vector<Choices> grid, const Stopwatch& clock, const Notify& notify,
        const TuneObserver& observer)
      : ranks_(ranks), space_(space), clock_(clock), observer_(observer) {
    SearchRules rules{.grid = std::move(grid), .seconds = options.train.checkpointing.time_limit};
    ranks.on_root([&] {
      const DatasetSummary dataset = peek_summary(options.train.source, ranks.size());
      const Trial first = check_search(space, rules.grid, dataset);
      folders_.emplace(options.train, new_journal(options, space, dataset, first), notify);
    });
    data_ = load_data(ranks, options.train, folders_ ? &folders_->folder() : nullptr, notify);
    const DatasetSummary& dataset = data_.shard.header.dataset;
    rules.holds_out = dataset.valid == 0;
    if (rules.holds_out) {
      notify(
          "the data has no validation nodes, so each run holds out a fifth of the training nodes");
      holdout_.emplace(ranks, data_.shard).apply(ranks, data_.shard, 0);
    }
    judge_.metric = options.train.metric.empty() ? task_of(dataset).default_metric(dataset)
                                                 : find_metric(options.train.metric);
    judge_.examples = std::max<Count>(dataset.valid, 1);
    rules.trials =
        options.trials.value_or(rules.seconds || !rules.grid.empty() ? max_trials : usual_trials);
    rules.seeds = options.train.seeds.value_or(holdout_ ? holdout_folds : usual_seeds);
    GraphTraits traits = traits_of(ranks, data_.shard);
    ranks.on_root([&] {
      search_.emplace(space, std::move(traits), judge_, std::move(rules),
                      folders_->journal().trials);
    });
  }

  TuneResult run() {
    const CheckpointOptions& checkpointing = space_.base().checkpointing;
    checkpointing.before_epochs();
    for (bool goes_on = true; goes_on;) {
      if (ranks_.any(checkpointing.stop_requested())) return stopped();
      std::optional<RunOrder> order;
      ranks_.on_root([&] { order = search_->next(clock_.seconds()); });
      goes_on = ranks_.root_decides(order.has_value());
      if (goes_on && !run_trial(order.value_or(RunOrder{}))) return stopped();
    }
    TuneResult result{.judge = judge_};
    std::string name;
    ranks_.on_root([&] {
      result.winner = winner();
      result.untried = search_->untried();
      result.trials = trials();
      name = trials()[result.winner].saved.value_or(SavedRun{}).name;
    });
    if (holdout_ && !train_on_all(result, name)) return stopped();
    ranks_.on_root([&] { folders_->adopt(name, result.winner); });
    return result;
  }

 private:
  [[nodiscard]] const std::vector<Trial>& trials() { return folders_->journal().trials; }

  TuneResult stopped() { return {true, judge_, folders_ ? trials() : std::vector<Trial>()}; }

  Count winner() {
    if (const std::optional<Count> place = search_->winner()) return *place;
    const Trial& first = trials().at(0);
    throw InputError("none of the {} trial(s) has a validation score; the first {}",
                     trials().size(),
                     first.status == TrialStatus::diverged ? "diverged, so lower --lr"
                     : first.note.empty() ? "gave none, so check the validation split"
                                          : "was refused: " + first.note);
  }

  // Collective, and only the root's arguments count.
  TrainOptions shared_options(const Choices& choices, Count run, const std::string& name,
                              const std::string& shorter = "") {
    const auto shared =
        nlohmann::json::parse(ranks_.broadcast(nlohmann::json::array({choices, run}).dump()));
    TrainOptions options;
    ranks_.together([&] { options = space_.options_for(shared[0], shared[1]); });
    bool resumes = false;
    ranks_.on_root([&] {
      options.run = folders_->path_of(name);
      resumes = folders_->has_checkpoint(name, options, shorter);
    });
    options.checkpointing.resume = ranks_.root_decides(resumes);
    return options;
  }

  // Collective, and only the root has an order. Says whether the job may go on.
  bool run_trial(const RunOrder& order) {
    Outcome outcome;
    const bool is_refused = order.trial.status == TrialStatus::skipped;
    TrialStatus status = is_refused ? TrialStatus::skipped : TrialStatus::finished;
    std::string note;
    const Stopwatch clock;
    const auto take = [&](const LoopState& state) {
      outcome = outcome_of(state, judge_.metric);
      // The clock misses the epochs of an earlier job.
      for (const EpochRecord& record : state.history) outcome.seconds += record.seconds;
      outcome.seconds = std::max(outcome.seconds, clock.seconds());
    };
    const auto ends_now = [&](const LoopState& state) {
      take(state);
      observer_.epoch(order.place, order.run, outcome, judge_.metric);
      const std::optional<TrialStatus> verdict = search_->verdict(order, outcome, clock_.seconds());
      status = verdict.value_or(status);
      return verdict.has_value();
    };
    const auto keeps_model = [&](const LoopState& state) {
      take(state);
      return search_->wants_model(order, outcome, status);
    };
    if (ranks_.root_decides(!is_refused)) {
      const std::optional<SavedRun>& saved = order.trial.saved;
      const TrainOptions options =
          shared_options(order.trial.choices, order.run, order.name(),
                         saved && saved->run == order.run ? saved->name : "");
      if (holdout_)
        holdout_->apply(ranks_, data_.shard, ranks_.all_gather(order.run)[0] % holdout_folds);
      try {
        const Ending ending =
            train_quietly(options, order.place, order.run, {ends_now, keeps_model}).ending;
        if (ending == Ending::stopped) return false;
        if (ending == Ending::diverged) status = TrialStatus::diverged;
      } catch (const SharedError& error) {
        // Such as a model that would not fit in memory.
        if (!error.from_input()) throw;
        status = TrialStatus::skipped;
        note = error.what();
        outcome = {};
      }
    }
    ranks_.on_root([&] {
      outcome.seconds = std::max(outcome.seconds, clock.seconds());
      search_->record(order, outcome, status, note);
      folders_->save();
      observer_.run_ended(trials(), order.place, order.run, judge_);
    });
    return true;
  }

  // Collective. Trains the winner with every training node, for as many epochs as its folds needed.
  bool train_on_all(TuneResult& result, std::string& name) {
    Choices choices;
    ranks_.on_root([&] {
      const Trial& trial = result.trials[result.winner];
      Count epochs = 0;
      for (const Outcome& run : trial.runs) epochs += run.best_epoch;
      epochs = std::max<Count>(divide_up(epochs, std::ssize(trial.runs)), 1);
      choices = trial.choices;
      choices["epochs"] = std::to_string(epochs);
      choices["patience"] = "0";
      choices["metric"] = judge_.metric.name;
      name = fmt::format("{}-for-{}-epochs", result.winner + 1, epochs);
    });
    if (ranks_.root_decides(folders_ && name == folders_->journal().adopted)) return true;
    holdout_->apply(ranks_, data_.shard, std::nullopt);
    const Count earlier_runs = ranks_.is_root() ? std::ssize(result.trials[result.winner].runs) : 0;
    const TrainResult run =
        train_quietly(shared_options(choices, 0, name), result.winner, earlier_runs, {});
    if (run.summary) result.final_run = run.summary->scores;
    return run.summary.has_value();
  }

  TrainResult train_quietly(const TrainOptions& options, Count place, Count run,
                            const Referee& referee) {
    return train_on(
        ranks_, data_, options, [](const std::string& /*note*/) {},
        [&](const EpochRecord& record, const Metric& /*metric*/) {
          if (ranks_.is_root()) observer_.record(place, run, record);
        },
        referee);
  }

  Communicator& ranks_;
  const SearchSpace& space_;
  const Stopwatch& clock_;
  const TuneObserver& observer_;
  LoadedData data_;
  Judge judge_;
  std::optional<Holdout> holdout_;
  // Only the root has these two.
  std::optional<TrialFolders> folders_;
  std::optional<Search> search_;
};

}  // namespace

Settings TuneOptions::settings() {
  Settings all = train.settings();
  const std::map<std::string, std::string> helps{
      {"output", "The folder for the best run, and for trials.csv"},
      {"time-limit",
       "End with the best model within this time: seconds, 5m, 1.5h or 1:30:00\n"
       "It counts anew for each job. The search always trains one epoch, and never interrupts "
       "one."},
      {"seeds",
       "Confirm the best trials over this many seeds (default: 3, or 5 without validation nodes)"},
      {"epochs",
       "Epochs of every trial. Without it, those after the first run until they level off, except "
       "in a grid"},
      {"resume",
       "Go on with the folder's search, or start afresh if it has none\n"
       "Flags that you leave out come from the earlier search, and those that would change a trial "
       "are refused. The limits, `--seeds`, the ranks, threads and devices may change. If you have "
       "trained the chosen model further, it is replaced only with `--force`."}};
  for (Setting& setting : all) {
    if (helps.contains(setting.key)) setting.help = helps.at(setting.key);
  }
  const Setting most{"trials", field::whole(trials, 1, max_trials),
                     "Try at most this many models (default: 30, without --time-limit or --grid)",
                     Scope::kept};
  return joined({{most}, all});
}

TuneResult tune(Communicator& ranks, TuneOptions& options, const Settings& others,
                const Notify& notify, const TuneObserver& observer) {
  const Stopwatch clock;
  inherit_flags(ranks, options, others);
  TrainOptions& base = options.train;
  options.given.task = peek_task(ranks, base);
  // The checkpoint in the search's folder is one trial's, and has no say in the others.
  TrainOptions fresh = base;
  fresh.checkpointing.resume = false;
  const FlagValues inherited = inherited_settings(ranks, fresh);
  std::vector<Choices> grid;
  ranks.together([&] {
    grid = grid_of(options.grid, options.given);
    const bool varies_type = !grid.empty() && grid[0].contains("model");
    (varies_type ? for_type_of_layer(options.given, "linear") : options.given)
        .complete(base, joined({options.settings(), others}), inherited);
  });
  require_agreement(ranks, base);
  const SearchSpace space(options.given, inherited, base);
  return Tuner(ranks, options, space, std::move(grid), clock, notify, observer).run();
}

}  // namespace halognn
