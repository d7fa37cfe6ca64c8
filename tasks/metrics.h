// The numbers by which a model is judged. metrics.cpp has the table of them.
#pragma once

#include <string>

#include "graph/task_facts.h"
#include "tasks/scores.h"

namespace halognn {

struct Metric {
  std::string name;
  std::vector<TaskKind> tasks;
  std::optional<double> (*measure)(const SplitScores& scores) = nullptr;
  // A metric whose name ends in @K has this instead.
  std::map<Count, double> LinkScores::*by_cutoff = nullptr;
  Count cutoff = 0;
  bool needs_ranking = false;
  bool recommends = false;  // It needs each source's best targets among all candidates.
  bool lower_is_better = false;
  bool is_share = true;

  // An empty split has no value, and nor has an area if no class has one.
  [[nodiscard]] std::optional<double> of(const SplitScores& scores) const;
  // Any value is better than none.
  [[nodiscard]] bool prefers(std::optional<double> value, std::optional<double> other) const {
    return value && (!other || (lower_is_better ? value < other : value > other));
  }
  [[nodiscard]] bool suits(TaskKind task) const { return std::ranges::count(tasks, task) > 0; }
  // For a person to read.
  [[nodiscard]] std::string text_of(std::optional<double> value) const;
};

// Those of one task, or of all, with K for a cutoff.
std::vector<std::string> metric_names(std::optional<TaskKind> task = {});
// Refuses an unknown name. An empty one is accuracy, since the earliest models name none.
Metric find_metric(const std::string& name);
// What the reports list beside the `chosen` metric, and that one, in their order.
std::vector<Metric> reported_metrics(TaskKind task, const Metric& chosen);

}  // namespace halognn
