// A search's trials and their results. A trial is one choice of settings, and has a run for each
// seed that it was given.
#pragma once

#include "train/epoch_loop.h"

namespace halognn {

// The texts of settings, by their keys.
using Choices = std::map<std::string, std::string>;

// The best validation score, and the lowest validation loss, up to each evaluated epoch.
struct Curve {
  struct Point {
    Count epoch = 0;
    double valid = 0;
    double loss = 0;
  };

  std::vector<Point> points;  // Only those that improve on the one before.

  // Before the first point it gives that one, so there must be one.
  [[nodiscard]] const Point& at(Count epoch) const;
};

struct Outcome {
  Scores scores;  // Of the best epoch.
  Count epochs = 0;
  Count best_epoch = 0;
  double seconds = 0;
  Curve curve;
};

Outcome outcome_of(const LoopState& state, const Metric& metric);

enum class TrialStatus { finished, dropped, out_of_time, diverged, skipped };

inline constexpr std::array trial_status_names{"finished", "dropped", "out of time", "diverged",
                                               "skipped"};

inline const char* name_of(TrialStatus status) {
  return trial_status_names.at(static_cast<std::size_t>(status));
}

// A run whose model is on disk.
struct SavedRun {
  Count run = 0;
  std::string name;  // Of its folder.
};

struct Trial {
  Choices choices;   // What the search gave it, beside the user's flags.
  Choices settings;  // The value of every setting.
  std::string move;  // What made it from an earlier trial, if anything.
  TrialStatus status = TrialStatus::finished;
  std::string note;
  std::vector<Outcome> runs;  // In the order of their seeds. Each has a validation score.
  std::optional<SavedRun> saved;
  bool takes_more_seeds = true;  // No run of it has failed.

  [[nodiscard]] std::vector<Scores> scores() const;
  [[nodiscard]] Spread valid() const { return spread_of(scores(), &Scores::valid); }
  [[nodiscard]] double seconds() const;
};

// A run to make. Both numbers count from 0, and a new trial's place is one past the last.
struct RunOrder {
  Count place = 0;
  Count run = 0;
  Trial trial;

  // Whether it takes the place of a run that was cut short, or whose model is gone.
  [[nodiscard]] bool repeats() const { return run < std::ssize(trial.runs); }
  [[nodiscard]] bool is_first() const { return trial.runs.empty(); }
  [[nodiscard]] std::string name() const;
};

// Compares validation scores, and reads no others.
struct Judge {
  Metric metric;
  Count examples = 1;  // Of the validation split.

  // A score as a number that is better when it is larger.
  [[nodiscard]] double merit(double score) const { return metric.lower_is_better ? -score : score; }
  // About the standard error that so few examples give it.
  [[nodiscard]] double noise(double score) const;
  // The places of the trials that have a score, from the best mean down.
  [[nodiscard]] std::vector<Count> ranking(const std::vector<Trial>& trials) const;
};

// As they would be typed.
std::string flags_of(const Choices& choices);
// The text of trials.csv.
std::string trials_table(const std::vector<Trial>& trials, std::optional<Count> chosen);

}  // namespace halognn
