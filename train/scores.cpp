#include "train/scores.h"

#include <algorithm>

namespace halognn {
namespace {

template <class Measure>
std::optional<double> mean_over(const std::vector<ClassScores>& classes, Measure measure) {
  double sum = 0;
  Count counted = 0;
  for (const ClassScores& scores : classes) {
    const std::optional<double> value = measure(scores);
    sum += value.value_or(0);
    counted += value ? 1 : 0;
  }
  return counted == 0 ? std::nullopt : std::optional(sum / static_cast<double>(counted));
}

}  // namespace

std::optional<double> SplitScores::value(Metric metric) const {
  if (nodes == 0) return std::nullopt;
  if (metric == Metric::accuracy) return ratio(correct, nodes);
  if (needs_ranking(metric)) {
    const auto area = [&](const ClassScores& scores) -> std::optional<double> {
      if (!scores.areas) return std::nullopt;
      return metric == Metric::roc_auc ? scores.areas->roc : scores.areas->pr;
    };
    return positive ? area(classes[*positive]) : mean_over(classes, area);
  }
  if (metric == Metric::f1_macro) {
    const auto f1 = [&](const ClassScores& scores) {
      return multi_label || scores.nodes + scores.predicted > 0 ? std::optional(scores.f1())
                                                                : std::nullopt;
    };
    return mean_over(classes, f1).value_or(0);
  }
  ClassScores all;
  for (const ClassScores& scores : classes) {
    all.nodes += scores.nodes;
    all.predicted += scores.predicted;
    all.correct += scores.correct;
  }
  return all.f1();
}

Count SplitScores::classes_without_areas() const {
  return std::ranges::count_if(classes, [](const ClassScores& scores) { return !scores.areas; });
}

}  // namespace halognn
