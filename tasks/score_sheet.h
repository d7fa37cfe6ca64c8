// All that is reported of a model's quality: each split's scores, beside a baseline's.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "tasks/task.h"

namespace halognn {

struct ScoredSplit {
  std::string name;
  SplitScores model;
  SplitScores baseline;
};

struct ScoreSheet {
  TaskFacts task;
  std::vector<std::string> names;  // Of the classes or the targets.
  std::vector<Metric> metrics;
  std::string baseline_name;
  std::vector<ScoredSplit> splits;
};

// Collective.
ScoreSheet score_sheet(const TaskData& data, const Outputs& outputs, const ScoreDetail& detail,
                       const std::vector<std::pair<std::string, Split>>& splits);

// It has two keys. "scores" has, for each split, the number of examples and every metric, and then
// "per_target", or "per_class" with any "positive_class" and "classes_without_auc". An empty split
// is null. "baseline" has a "name", and "scores" of its own with only the number and the metrics.
nlohmann::ordered_json to_json(const ScoreSheet& sheet);

}  // namespace halognn
