#include "tune/search.h"

#include <cmath>

#include "tune/stopping.h"

namespace halognn {
namespace {

constexpr Count most_contenders = 3;
// Shares of the time limit.
constexpr double saving_share = 0.02;
constexpr double confirming_share = 0.3;
constexpr double trailing_trial_share = 0.2;
// A run ends when it levels off, which is nearly always sooner.
constexpr const char* most_epochs = "2000";

double run_seconds(const Trial& trial) {
  return trial.seconds() * ratio(1, std::ssize(trial.runs));
}

// A trial whose flags were refused has no settings.
bool is_same(const Trial& trial, const Trial& earlier) {
  return trial.settings.empty() ? earlier.choices == trial.choices
                                : earlier.settings == trial.settings;
}

// A further seed that was cut short would only drag its trial's mean down.
bool counts(const RunOrder& order, const Outcome& run, TrialStatus status) {
  if (!run.scores.valid || status == TrialStatus::diverged) return false;
  return order.is_first() || status == TrialStatus::finished ||
         (order.repeats() && run.epochs > order.trial.runs[order.run].epochs);
}

std::vector<Trial> with_run(std::vector<Trial> trials, const RunOrder& order, const Outcome& run,
                            TrialStatus status) {
  if (order.place == std::ssize(trials)) trials.push_back(order.trial);
  Trial& trial = trials[order.place];
  if (order.is_first()) trial.status = status;
  if (!counts(order, run, status)) return trials;
  if (order.run == 0) trial.status = status;
  (order.repeats() ? trial.runs[order.run] : trial.runs.emplace_back()) = run;
  return trials;
}

}  // namespace

Search::Search(const SearchSpace& space, GraphTraits traits, Judge judge, SearchRules rules,
               std::vector<Trial>& trials)
    : space_(space),
      traits_(std::move(traits)),
      judge_(std::move(judge)),
      rules_(std::move(rules)),
      trials_(trials) {
  for (const Choices& choices : rules_.grid)
    listed_.push_back(space.trial_of(choices, traits_.dataset));
  for (Count place = 0; place < std::ssize(trials); ++place) {
    // The search's other trials that ran out of time were too slow for what they promised.
    const bool matters =
        !rules_.grid.empty() || trials[place].saved || place + 1 == std::ssize(trials);
    if (trials[place].status == TrialStatus::out_of_time && matters) retries_.insert(place);
  }
  if (rules_.grid.empty()) {
    // The first trial is what `train` would do, so that the search can only improve on that.
    listed_.push_back(space.trial_of({}, traits_.dataset));
    for (const Choices& choices : first_candidates(traits_)) {
      if (const std::optional<Trial> trial = proposal(choices)) listed_.push_back(*trial);
    }
  }
  std::erase_if(listed_, [&](const Trial& trial) { return !is_new(trial); });
}

std::optional<Trial> Search::proposal(Choices choices) const {
  constexpr const char* slow_evaluations = "20";
  choices["epochs"] = most_epochs;
  if (judge_.metric.recommends) choices["eval-every"] = slow_evaluations;
  std::erase_if(choices, [&](const auto& choice) { return space_.fixes(choice.first); });
  Trial trial = space_.trial_of(std::move(choices), traits_.dataset);
  return trial.status == TrialStatus::skipped ? std::nullopt : std::optional(std::move(trial));
}

bool Search::is_new(const Trial& trial) const {
  return std::ranges::none_of(trials_,
                              [&](const Trial& earlier) { return is_same(trial, earlier); });
}

// Each move gets a turn before any gets another, but one that made the leader is repeated at once.
std::optional<Trial> Search::next_move() const {
  for (const Count place : judge_.ranking(trials_)) {
    const Trial& parent = trials_[place];
    std::vector<Move> moves = moves_from(parent.settings, traits_);
    std::ranges::stable_sort(moves, {}, [&](const Move& move) {
      return move.name == parent.move ? -1 : std::ranges::count(trials_, move.name, &Trial::move);
    });
    for (Move& move : moves) {
      move.changes.insert(parent.choices.begin(), parent.choices.end());
      if (std::optional<Trial> trial = proposal(move.changes); trial && is_new(*trial)) {
        trial->move = move.name;
        return trial;
      }
    }
  }
  return std::nullopt;
}

std::optional<RunOrder> Search::new_trial() const {
  if (!retries_.empty()) return RunOrder{*retries_.begin(), 0, trials_[*retries_.begin()]};
  if (std::ssize(trials_) >= rules_.trials) return std::nullopt;
  const std::optional<Trial> trial = !listed_.empty()      ? std::optional(listed_.front())
                                     : rules_.grid.empty() ? next_move()
                                                           : std::nullopt;
  return trial ? std::optional(RunOrder{std::ssize(trials_), 0, *trial}) : std::nullopt;
}

std::vector<Count> Search::contenders(const std::vector<Trial>& trials) const {
  std::vector<Count> places = judge_.ranking(trials);
  if (places.empty()) return places;
  const double best = trials[places[0]].valid().mean.value();
  // Trials that have seen different folds differ by more.
  const double margin = (rules_.holds_out ? 3 : 1.5) * judge_.noise(best);
  std::erase_if(places, [&](Count place) {
    return judge_.merit(trials[place].valid().mean.value()) < judge_.merit(best) - margin;
  });
  const Count most = rules_.holds_out ? max_trials : rules_.seeds > 1 ? most_contenders : 1;
  places.resize(std::min(std::ssize(places), most));
  return places;
}

Count Search::runs_lacking(const Trial& trial) const {
  if (trial.status != TrialStatus::finished || !trial.takes_more_seeds) return 0;
  return std::max<Count>(rules_.seeds - std::ssize(trial.runs), 0);
}

double Search::seconds_left(double now) const {
  if (!rules_.seconds) return HUGE_VAL;
  // After a search on folds, the winner is trained once more.
  const std::optional<Count> best = rules_.holds_out ? winner() : std::nullopt;
  return (1 - saving_share) * *rules_.seconds - now - (best ? run_seconds(trials_[*best]) : 0);
}

// A new trial needs time for itself, and may then need more seeds too.
bool Search::has_time_to_explore(double now) const {
  const std::vector<Count> best = contenders(trials_);
  if (!rules_.seconds || best.empty() || !retries_.empty()) return true;
  const double one_run = run_seconds(trials_[best[0]]);
  double confirming = 0;
  for (const Count place : best)
    confirming += static_cast<double>(runs_lacking(trials_[place])) * run_seconds(trials_[place]);
  confirming += static_cast<double>(rules_.seeds - 1) * one_run;
  // No seed is worth as much as a model of another kind.
  if (!listed_.empty()) confirming = 0;
  return seconds_left(now) > std::min(confirming, confirming_share * *rules_.seconds) + one_run / 2;
}

std::optional<RunOrder> Search::confirmation(double now) const {
  const auto may_run = [&](const Trial& trial) {
    return trial.takes_more_seeds && (!winner() || run_seconds(trial) <= seconds_left(now));
  };
  const std::vector<Count> best = contenders(trials_);
  if (!best.empty() && best[0] != winner() && may_run(trials_[best[0]]) &&
      (!winner() || runs_lacking(trials_[best[0]]) == 0))
    return RunOrder{best[0], 0, trials_[best[0]]};
  for (const Count place : best) {
    const Trial& trial = trials_[place];
    if (runs_lacking(trial) > 0 && may_run(trial))
      return RunOrder{place, std::ssize(trial.runs), trial};
  }
  return std::nullopt;
}

std::optional<RunOrder> Search::next(double now) const {
  if (winner() && seconds_left(now) <= 0) return std::nullopt;
  std::optional<RunOrder> confirming = confirmation(now);
  if (confirming && (rules_.holds_out || !winner())) return confirming;
  std::optional<RunOrder> fresh = has_time_to_explore(now) ? new_trial() : std::nullopt;
  return fresh ? fresh : confirming;
}

std::optional<TrialStatus> Search::verdict(const RunOrder& order, const Outcome& run,
                                           double now) const {
  if (seconds_left(now) <= run.seconds * ratio(1, run.epochs)) return TrialStatus::out_of_time;
  if (!rules_.grid.empty()) return std::nullopt;
  if (order.trial.choices.contains("epochs") && has_levelled_off(judge_, run))
    return TrialStatus::finished;
  const std::optional<Count> best = winner();
  if (!order.is_first() || !best) return std::nullopt;
  // Its first run had the same seed, and the same fold.
  const Outcome& leader = trials_[*best].runs[0];
  if (is_hopeless(judge_, run, leader)) return TrialStatus::dropped;
  if (!rules_.seconds || judge_.metric.prefers(run.scores.valid, leader.scores.valid))
    return std::nullopt;
  const double allowed = std::max(trailing_trial_share * *rules_.seconds, 2 * leader.seconds);
  // One that could not even be judged in that time ends as soon as its pace is known.
  constexpr Count timed_epochs = 5;
  const double needed = run.seconds * std::max(1.0, ratio(fewest_judged_epochs, run.epochs));
  return (run.epochs < timed_epochs ? run.seconds : needed) > allowed
             ? std::optional(TrialStatus::out_of_time)
             : std::nullopt;
}

bool Search::wants_model(const RunOrder& order, const Outcome& run, TrialStatus status) const {
  if (rules_.holds_out || !counts(order, run, status)) return false;
  if (const std::optional<SavedRun>& saved = order.trial.saved)
    return saved->run == order.run ||
           run.scores.beats(order.trial.runs[saved->run].scores, judge_.metric);
  return !winner() ||
         std::ranges::count(contenders(with_run(trials_, order, run, status)), order.place) > 0;
}

void Search::record(const RunOrder& order, const Outcome& run, TrialStatus status,
                    const std::string& note) {
  const bool is_saved = wants_model(order, run, status);
  trials_ = with_run(std::move(trials_), order, run, status);
  retries_.erase(order.place);
  Trial& trial = trials_[order.place];
  std::erase_if(listed_, [&](const Trial& waiting) { return is_same(waiting, trial); });
  if (is_saved) trial.saved = SavedRun{order.run, order.name()};
  if (!note.empty()) trial.note = note;
  if (!counts(order, run, status) && status != TrialStatus::out_of_time)
    trial.takes_more_seeds = false;
  Count kept = 0;
  for (const Count place : judge_.ranking(trials_)) {
    if (trials_[place].saved && ++kept > most_contenders) trials_[place].saved.reset();
  }
}

std::optional<Count> Search::winner() const {
  for (const Count place : judge_.ranking(trials_)) {
    if (rules_.holds_out || trials_[place].saved) return place;
  }
  return std::nullopt;
}

Count Search::untried() const {
  if (rules_.grid.empty()) return 0;
  return std::ssize(listed_) + std::ranges::count_if(trials_, [](const Trial& trial) {
           return trial.status == TrialStatus::out_of_time;
         });
}

}  // namespace halognn
