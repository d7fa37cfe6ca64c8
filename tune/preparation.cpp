#include "tune/preparation.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "tune/holdout.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

void check_holdout(const TrainOptions& base, const DatasetSummary& dataset) {
  const auto refuse = [&](const char* reason) {
    throw InputError("{} has no validation {}, {}; import it with --split 0.6,0.2,0.2",
                     base.source.string(), dataset.task.examples(), reason);
  };
  if (dataset.task.has_pairs()) refuse("which tune needs");
  if (dataset.train < holdout_folds) refuse("and too few training nodes to hold some out");
  if (!base.initial_weights.empty())
    refuse("and the initial weights may have learnt all its training nodes");
}

}  // namespace

void inherit_flags(Communicator& ranks, TuneOptions& options, const Settings& others) {
  std::string text;
  ranks.on_root([&] {
    const fs::path path = options.train.run / journal_name;
    const bool resumes = options.train.checkpointing.resume && fs::exists(path);
    const Journal earlier = resumes ? read_journal(path) : Journal{};
    text = nlohmann::json::array({earlier.flags, earlier.grid}).dump();
  });
  const auto earlier = nlohmann::json::parse(ranks.broadcast(text));
  ranks.together([&] {
    Configuration& given = options.given;
    Choices flags = earlier[0];
    if (options.grid.empty()) earlier[1].get_to(options.grid);
    if (const auto file = flags.extract("config"); file && given.file.path.empty())
      given.file = read_config_file(file.mapped());
    // A new limit of either kind replaces both.
    const bool has_limit = given.gives("trials") || given.gives("time-limit");
    for (const auto& [key, value] : flags) {
      if (!has_limit || (key != "trials" && key != "time-limit"))
        given.flags.insert({key, {value}});
    }
    given.read_first(joined({options.settings(), others}));
  });
}

Journal new_journal(TuneOptions& options, const SearchSpace& space, const DatasetSummary& dataset,
                    const Trial& first) {
  Journal journal{dataset.fingerprint, {}, options.grid, first.settings};
  for (const auto& [key, value] : first.settings) {
    if (space.fixes(key) && key != "seeds") journal.fixed.insert(key);
  }
  const Settings all = options.settings();
  for (const auto& [key, given] : options.given.flags) {
    const Setting* setting = find_setting(all, key);
    if (key == "init-weights") {
      journal.flags[key] = setting->field.text();
    } else if (setting == nullptr ? key != "stall-timeout"
                                  : setting->scope <= Scope::kept || key == "time-limit") {
      journal.flags[key] = given.text;
    }
  }
  if (!options.given.file.path.empty())
    journal.flags["config"] = fs::absolute(options.given.file.path);
  return journal;
}

Trial check_search(const SearchSpace& space, const std::vector<Choices>& grid,
                   DatasetSummary dataset) {
  const TrainOptions& base = space.base();
  if (base.schedule.eval_every == 0 || base.schedule.epochs == 0)
    throw InputError(
        "tune compares the validation scores of epochs, and {} 0 gives none; leave it out",
        base.schedule.epochs == 0 ? "--epochs" : "--eval-every");
  if (dataset.valid == 0 && dataset.train > 0) check_holdout(base, dataset);
  dataset.valid = std::max<Count>(dataset.valid, 1);  // Some training nodes will stand in.
  std::vector<Trial> trials;
  for (const Choices& choices : grid.empty() ? std::vector<Choices>(1) : grid)
    trials.push_back(space.trial_of(choices, dataset));
  for (const auto& axis : grid.empty() ? Choices() : grid[0]) {
    if (std::ranges::none_of(
            trials, [&](const Trial& trial) { return trial.choices.contains(axis.first); }))
      throw InputError(
          "--grid varies {}, which has no effect on its types of layer; leave it out, or give "
          "another --model",
          axis.first);
  }
  const auto first = std::ranges::find(trials, TrialStatus::finished, &Trial::status);
  if (first == trials.end()) throw InputError("{}", trials[0].note);
  return *first;
}

}  // namespace halognn
