// What a search may choose, given the flags that the user has fixed.
#pragma once

#include "train/configuration.h"
#include "tune/trials.h"

namespace halognn {

inline constexpr Count max_trials = 10'000;

// Every combination of values, from texts such as "hidden=64,256". The last setting varies fastest.
// Refuses a setting that cannot vary, and a value that it does not take.
std::vector<Choices> grid_of(const std::vector<std::string>& axes, const Configuration& given);

// Without the flags that only other types of layer read. If a grid varies the type, those are for
// its other trials.
Configuration for_type_of_layer(Configuration given, const std::string& type);

class SearchSpace {
 public:
  // `base` has been completed from the other two.
  SearchSpace(Configuration given, FlagValues inherited, TrainOptions base);

  [[nodiscard]] const TrainOptions& base() const { return base_; }
  [[nodiscard]] bool fixes(const std::string& key) const;

  // A trial that has not run, without the choices that its type of layer ignores. It is skipped
  // if `train` would refuse it.
  [[nodiscard]] Trial trial_of(Choices choices, const DatasetSummary& dataset) const;
  // Those of a trial's run, but for its folder. The runs count from 0.
  [[nodiscard]] TrainOptions options_for(const Choices& choices, Count run) const;

 private:
  Configuration given_;
  FlagValues inherited_;
  TrainOptions base_;
};

}  // namespace halognn
