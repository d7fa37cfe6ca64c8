// The numbers by which a model is judged. metrics.cpp has the table of them.
#pragma once

#include <span>
#include <string_view>

#include "tasks/scores.h"

namespace halognn {

struct Metric {
  const char* name;
  std::optional<double> (*measure)(const SplitScores& scores);
  bool needs_ranking = false;
  bool lower_is_better = false;

  // An empty split has no value, and nor has an area if no class has one.
  [[nodiscard]] std::optional<double> of(const SplitScores& scores) const {
    return scores.nodes == 0 ? std::nullopt : measure(scores);
  }
  // Any value is better than none.
  [[nodiscard]] bool prefers(std::optional<double> value, std::optional<double> other) const {
    return value && (!other || (lower_is_better ? value < other : value > other));
  }
};

// In the order in which reports list them.
std::span<const Metric> metrics();
// An unknown name gives the first, since the earliest models name none.
const Metric& find_metric(std::string_view name);

}  // namespace halognn
