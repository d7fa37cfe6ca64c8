// A search for good settings, from the data on disk to the folder of the best run.
#pragma once

#include "train/configuration.h"
#include "train/train.h"
#include "tune/trials.h"

namespace halognn {

struct TuneOptions {
  Configuration given;
  TrainOptions train;  // Its time limit and its seeds are the search's.
  std::vector<std::string> grid;
  std::optional<Count> trials;

  // Those of `train` too.
  Settings settings();
};

// Only the root's are called. The trials count from 0, and so do their runs.
struct TuneObserver {
  std::function<void(Count place, Count run, const Outcome& so_far, const Metric&)> epoch;
  std::function<void(const std::vector<Trial>&, Count place, Count run, const Judge&)> run_ended;
  // Each epoch's line of the log. A last run on all training nodes follows the winner's others.
  std::function<void(Count place, Count run, const EpochRecord&)> record;
};

// Only the root's has more than `is_stopped`.
struct TuneResult {
  bool is_stopped = false;
  Judge judge;
  std::vector<Trial> trials;
  Count winner = 0;
  Count untried = 0;                // Of a grid's combinations.
  std::optional<Scores> final_run;  // After a search on folds.
};

// Collective. It completes the options itself, since a resumed search has a say in them. `others`
// are the settings that the command has beside the options' own.
TuneResult tune(Communicator& ranks, TuneOptions& options, const Settings& others,
                const Notify& notify, const TuneObserver& observer);

}  // namespace halognn
