// Each is of a whole split, and never a mean over ranks.
// The definitions are scikit-learn's. Those of links are in docs/runs.md.
#include "tasks/metrics.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "base/setting.h"
#include "base/text.h"

namespace halognn {
namespace {

using Measure = std::optional<double>;

// The classes that have no value are left out.
template <class Scores, class OfClass>
Measure mean_over(const std::vector<Scores>& classes, OfClass of_class) {
  double sum = 0;
  Count counted = 0;
  for (const Scores& scores : classes) {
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

// The mean over the classes that occur or are predicted, or over all of several labels.
Measure f1_macro(const SplitScores& split) {
  const auto f1 = [&](const ClassScores& scores) {
    return split.multi_label || scores.nodes + scores.predicted > 0 ? Measure(scores.f1())
                                                                    : std::nullopt;
  };
  return mean_over(split.classes, f1).value_or(0);
}

// Of the positive class, or else the mean over the classes that have one, each against the rest.
template <double Areas::*curve>
Measure area_under(const SplitScores& split) {
  const auto area = [](const ClassScores& scores) {
    return scores.areas ? Measure((*scores.areas).*curve) : std::nullopt;
  };
  return split.positive ? area(split.classes[*split.positive]) : mean_over(split.classes, area);
}

template <Measure (*of_target)(const TargetScores&)>
Measure mean_over_targets(const SplitScores& split) {
  return mean_over(split.targets, [](const TargetScores& target) {
    return target.known == 0 ? std::nullopt : of_target(target);
  });
}

Measure rmse(const TargetScores& target) {
  return std::sqrt(target.squared_errors / static_cast<double>(target.known));
}

Measure mae(const TargetScores& target) {
  return target.absolute_errors / static_cast<double>(target.known);
}

Measure r2(const TargetScores& target) {
  if (target.known < 2) return std::nullopt;
  if (target.variation == 0) return target.squared_errors == 0 ? 1 : 0;
  return 1 - target.squared_errors / target.variation;
}

Measure mrr(const SplitScores& split) { return split.links.reciprocal_rank; }

const std::vector<Metric>& metric_table() {
  using enum TaskKind;
  static const std::vector<Metric> table{
      {"accuracy", {classes}, accuracy},
      {"f1-micro", {classes}, f1_micro},
      {"f1-macro", {classes}, f1_macro},
      {.name = "roc-auc",
       .tasks = {classes, links},
       .measure = area_under<&Areas::roc>,
       .needs_ranking = true},
      {.name = "pr-auc",
       .tasks = {classes, links},
       .measure = area_under<&Areas::pr>,
       .needs_ranking = true},
      {.name = "rmse",
       .tasks = {regression},
       .measure = mean_over_targets<rmse>,
       .lower_is_better = true,
       .is_share = false},
      {.name = "mae",
       .tasks = {regression},
       .measure = mean_over_targets<mae>,
       .lower_is_better = true,
       .is_share = false},
      {.name = "r2", .tasks = {regression}, .measure = mean_over_targets<r2>, .is_share = false},
      {"mrr", {links}, mrr},
      {.name = "hits@K", .tasks = {links}, .by_cutoff = &LinkScores::hits},
      {.name = "recall@K", .tasks = {links}, .by_cutoff = &LinkScores::recall, .recommends = true},
      {.name = "ndcg@K", .tasks = {links}, .by_cutoff = &LinkScores::ndcg, .recommends = true}};
  return table;
}

Metric at_cutoff(Metric metric, Count cutoff) {
  metric.name.replace(metric.name.size() - 1, 1, std::to_string(cutoff));
  metric.cutoff = cutoff;
  return metric;
}

}  // namespace

std::optional<double> Metric::of(const SplitScores& scores) const {
  if (scores.nodes == 0) return std::nullopt;
  if (measure != nullptr) return measure(scores);
  const std::map<Count, double>& values = scores.links.*by_cutoff;
  return values.contains(cutoff) ? Measure(values.at(cutoff)) : std::nullopt;
}

std::string Metric::text_of(std::optional<double> value) const {
  if (!value) return "-";
  return is_share ? fmt::format("{:.2f}%", 100 * *value) : fmt::format("{:.5g}", *value);
}

std::vector<std::string> metric_names(std::optional<TaskKind> task) {
  std::vector<std::string> names;
  for (const Metric& metric : metric_table()) {
    if (!task || metric.suits(*task)) names.push_back(metric.name);
  }
  return names;
}

Metric find_metric(const std::string& name) {
  constexpr Count largest_cutoff = 1'000'000'000;
  if (name.empty()) return metric_table()[0];
  const std::size_t mark = name.find('@');
  if (mark == std::string::npos) return metric_table()[choice_in(name, metric_names())];
  const Metric& metric = metric_table()[choice_in(name.substr(0, mark) + "@K", metric_names())];
  return at_cutoff(metric, whole_in(name.substr(mark + 1), 1, largest_cutoff));
}

std::vector<Metric> reported_metrics(TaskKind task, const Metric& chosen) {
  std::vector<Metric> all;
  for (const Metric& metric : metric_table()) {
    if (!metric.suits(task)) continue;
    if (metric.by_cutoff == nullptr) {
      all.push_back(metric);
      continue;
    }
    // Those of OGB's leaderboards cost nothing more, but a search of all candidates is slow.
    std::set<Count> cutoffs;
    if (!metric.recommends) cutoffs = {20, 50, 100};
    if (chosen.cutoff > 0 && chosen.recommends == metric.recommends) cutoffs.insert(chosen.cutoff);
    for (const Count cutoff : cutoffs) all.push_back(at_cutoff(metric, cutoff));
  }
  return all;
}

}  // namespace halognn
