// Decides which run comes next, when a run ends, and which trial wins. It trains nothing itself.
//
// 1. The first trial is what `train` would do with the user's flags.
// 2. Then comes a short list of strong and unlike models, which depends on the GraphTraits.
// 3. Each later trial changes one setting of the best so far.
// 4. The best few trials that are within noise of the leader get more seeds. The best mean wins,
//    and its model is the best of the runs that were kept for it.
//
// A grid takes the place of the first three steps, and none of its runs is dropped, so that their
// scores can be compared. Without a time limit no clock has a say, so a search repeats.
#pragma once

#include "tune/candidates.h"
#include "tune/search_space.h"

namespace halognn {

struct SearchRules {
  std::vector<Choices> grid;  // Without one, the search chooses.
  Count trials = 0;
  Count seeds = 1;
  std::optional<double> seconds;
  bool holds_out = false;  // Each seed validates on other training nodes.
};

// The times are seconds since the job began, and count only under a time limit.
class Search {
 public:
  // The space and the trials must outlive it. The trials are those of an earlier job, if any.
  Search(const SearchSpace& space, GraphTraits traits, Judge judge, SearchRules rules,
         std::vector<Trial>& trials);

  // Nothing if the search is over.
  [[nodiscard]] std::optional<RunOrder> next(double now) const;
  // Why the run ends with this outcome so far, if it does.
  [[nodiscard]] std::optional<TrialStatus> verdict(const RunOrder& order, const Outcome& run,
                                                   double now) const;
  // Whether the search may come to end with this run's model.
  [[nodiscard]] bool wants_model(const RunOrder& order, const Outcome& run,
                                 TrialStatus status) const;
  // Trials that can no longer win lose their `saved` runs.
  void record(const RunOrder& order, const Outcome& run, TrialStatus status,
              const std::string& note);

  // Nothing if no trial has a score.
  [[nodiscard]] std::optional<Count> winner() const;
  // The grid's combinations that have no full result yet.
  [[nodiscard]] Count untried() const;

 private:
  [[nodiscard]] std::optional<RunOrder> new_trial() const;
  // Another seed for a contender, or else a model for the best trial.
  [[nodiscard]] std::optional<RunOrder> confirmation(double now) const;
  [[nodiscard]] std::optional<Trial> proposal(Choices choices) const;
  [[nodiscard]] std::optional<Trial> next_move() const;
  [[nodiscard]] bool is_new(const Trial& trial) const;
  // The best few trials, as long as noise could explain their order.
  [[nodiscard]] std::vector<Count> contenders(const std::vector<Trial>& trials) const;
  [[nodiscard]] Count runs_lacking(const Trial& trial) const;
  [[nodiscard]] double seconds_left(double now) const;
  [[nodiscard]] bool has_time_to_explore(double now) const;

  const SearchSpace& space_;
  GraphTraits traits_;
  Judge judge_;
  SearchRules rules_;
  std::vector<Trial>& trials_;
  std::vector<Trial> listed_;  // What is left of the grid, or of the first candidates.
  std::set<Count> retries_;    // An earlier job's time ran out in these.
};

}  // namespace halognn
