// The definitions are scikit-learn's.
#include "tasks/metrics.h"

#include <algorithm>
#include <array>

namespace halognn {
namespace {

using Measure = std::optional<double>;

// The classes that have no value are left out.
template <class OfClass>
Measure mean_over(const std::vector<ClassScores>& classes, OfClass of_class) {
  double sum = 0;
  Count counted = 0;
  for (const ClassScores& scores : classes) {
    const Measure value = of_class(scores);
    sum += value.value_or(0);
    counted += value ? 1 : 0;
  }
  return counted == 0 ? std::nullopt : Measure(sum / static_cast<double>(counted));
}

Measure accuracy(const SplitScores& split) { return ratio(split.correct, split.nodes); }

Measure f1_micro(const SplitScores& split) {
  ClassScores all;
  for (const ClassScores& scores : split.classes) {
    all.nodes += scores.nodes;
    all.predicted += scores.predicted;
    all.correct += scores.correct;
  }
  return all.f1();
}

Measure f1_macro(const SplitScores& split) {
  const auto f1 = [&](const ClassScores& scores) {
    return split.multi_label || scores.nodes + scores.predicted > 0 ? Measure(scores.f1())
                                                                    : std::nullopt;
  };
  return mean_over(split.classes, f1).value_or(0);
}

template <double Areas::*curve>
Measure area_under(const SplitScores& split) {
  const auto area = [](const ClassScores& scores) {
    return scores.areas ? Measure((*scores.areas).*curve) : std::nullopt;
  };
  return split.positive ? area(split.classes[*split.positive]) : mean_over(split.classes, area);
}

constexpr std::array metric_table{
    Metric{"accuracy", accuracy},
    Metric{"f1-micro", f1_micro},
    Metric{"f1-macro", f1_macro},
    Metric{.name = "roc-auc", .measure = area_under<&Areas::roc>, .needs_ranking = true},
    Metric{.name = "pr-auc", .measure = area_under<&Areas::pr>, .needs_ranking = true},
};

}  // namespace

std::span<const Metric> metrics() { return metric_table; }

const Metric& find_metric(std::string_view name) {
  const auto* found = std::ranges::find(metric_table, name, &Metric::name);
  return found == metric_table.end() ? metric_table[0] : *found;
}

}  // namespace halognn
