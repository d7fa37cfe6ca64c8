#include "cli/score_report.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/reports.h"

namespace halognn {
namespace {

std::string percent(const std::optional<double>& share) {
  return share ? fmt::format("{:.2f}%", 100 * *share) : "-";
}

std::string class_table(const std::string& split, const SplitScores& scores,
                        const std::vector<std::string>& names) {
  constexpr const char* row = "{:>10} {:>10} {:>10}  {}\n";
  std::string text = fmt::format(row, split, "precision", "recall", "class");
  const Count listed = std::min(std::ssize(names), most_classes_listed);
  for (Count at = 0; at < listed; ++at) {
    const ClassScores& own = scores.classes[at];
    text += fmt::format(row, own.nodes, own.predicted > 0 ? percent(own.precision()) : "-",
                        own.nodes > 0 ? percent(own.recall()) : "-", shown_name(names[at]));
  }
  return text;
}

std::string target_table(const std::string& split, const ScoreSheet& sheet,
                         const SplitScores& scores) {
  std::string text = fmt::format("{:>10}", split);
  for (const Metric& metric : sheet.metrics) text += fmt::format(" {:>10}", metric.name);
  text += "  target\n";
  for (Count at = 0; at < std::min(std::ssize(sheet.names), most_classes_listed); ++at) {
    const TargetScores& own = scores.targets[at];
    text += fmt::format("{:>10}", own.known);
    for (const Metric& metric : sheet.metrics)
      text +=
          fmt::format(" {:>10}", metric.text_of(metric.of({.nodes = own.known, .targets = {own}})));
    text += fmt::format("  {}\n", shown_name(sheet.names[at]));
  }
  return text;
}

std::string metric_table(const ScoreSheet& sheet, bool ranked) {
  constexpr const char* cells = " {:>10} {:>10}";
  std::string text = fmt::format("{:>10}", "metric");
  for (const ScoredSplit& split : sheet.splits) text += fmt::format(cells, split.name, "baseline");
  for (const Metric& metric : sheet.metrics) {
    if (metric.needs_ranking && !ranked) continue;
    text += fmt::format("\n{:>10}", metric.name);
    for (const auto& [name, model, baseline] : sheet.splits)
      text +=
          fmt::format(cells, metric.text_of(metric.of(model)), metric.text_of(metric.of(baseline)));
  }
  return text + fmt::format("\nthe baseline is {}\n", sheet.baseline_name);
}

// The classes or targets are those of the last split that has examples.
std::string split_tables(const ScoreSheet& sheet, const char* whole) {
  const auto last = std::find_if(sheet.splits.rbegin(), sheet.splits.rend(),
                                 [](const ScoredSplit& split) { return split.model.nodes > 0; });
  if (last == sheet.splits.rend()) return {};
  const SplitScores& shown = last->model;
  const std::vector<std::string>& names = sheet.names;
  const bool of_classes = sheet.task.kind == TaskKind::classes;
  const char* examples = sheet.task.examples();
  const std::string split = last->name == "valid" ? "validation" : last->name + ' ' + examples;
  std::string text = of_classes         ? class_table(split, shown, names)
                     : names.size() > 1 ? target_table(split, sheet, shown)
                                        : "";
  if (most_classes_listed < std::ssize(names))
    text +=
        fmt::format("{} has all {} {}\n", whole, names.size(), of_classes ? "classes" : "targets");
  text += metric_table(sheet, shown.ranked);
  if (shown.ranked && shown.positive)
    text += fmt::format("the positive class is {}\n", quote(names[*shown.positive]));
  if (const Count skipped = shown.classes_without_areas(); shown.ranked && skipped > 0)
    text += fmt::format("the areas skip {} class(es) that all or none of those {} have\n", skipped,
                        examples);
  return text;
}

std::string one_class_warning(const RunSummary& summary) {
  if (summary.task != TaskKind::classes) return {};
  const std::vector<std::string>& names = summary.sheet->names;
  if (names.size() < 2) return {};
  const SplitScores& valid = summary.sheet->splits[0].model;
  const SplitScores& test = summary.sheet->splits[1].model;
  const Count nodes = valid.nodes + test.nodes;
  std::vector<Count> predicted;
  for (Count at = 0; at < std::ssize(names); ++at) {
    if (valid.classes[at].predicted + test.classes[at].predicted > 0) predicted.push_back(at);
  }
  if (nodes < 2 || predicted.size() > 1) return {};
  return fmt::format(
      "warning: the model predicts {} for the {} validation and test {}; try --class-weights "
      "balanced, or predict with the --threshold that 'evaluate' gives",
      predicted.empty() ? "no label" : "only one class, " + quote(names[predicted[0]]) + ",", nodes,
      summary.sheet->task.examples());
}

std::string baseline_warning(const RunSummary& summary) {
  const Metric& metric = summary.metric;
  for (const auto& [name, model, baseline] : summary.sheet->splits) {
    if (!metric.of(model) || !metric.prefers(metric.of(baseline), metric.of(model))) continue;
    return fmt::format(
        "warning: the baseline has a better {} {} than this model; 'halognn tune' tries others",
        name, metric.name);
  }
  return {};
}

}  // namespace

std::string score_tables(const RunSummary& summary) {
  return summary.sheet ? split_tables(*summary.sheet, "summary.json") : "";
}

std::string to_text(const ModelScores& scores) {
  std::string text = split_tables(scores.sheet, "--json");
  if (scores.thresholds.empty()) return text;
  constexpr const char* row = "{:>12} {:>10} {:>10} {:>10}  {}\n";
  text +=
      fmt::format(row, "--threshold", "precision", "recall", "F1",
                  fmt::format("on {} {}", scores.thresholds_split, scores.sheet.task.examples()));
  for (const auto& [aim, threshold, own] : scores.thresholds) {
    text += fmt::format(row, fmt::format("{:.7g}", threshold), percent(own.precision()),
                        percent(own.recall()), percent(own.f1()), aim);
  }
  return text;
}

std::string to_json_text(const ModelScores& scores) {
  nlohmann::ordered_json json = to_json(scores.sheet);
  for (const auto& [aim, threshold, own] : scores.thresholds) {
    json["thresholds"].push_back({{"aim", aim},
                                  {"threshold", threshold},
                                  {"precision", own.precision()},
                                  {"recall", own.recall()},
                                  {"f1", own.f1()}});
  }
  return json.dump(2) + '\n';
}

std::string warning_on(const RunSummary& summary) {
  if (!summary.sheet) return {};
  if (summary.best_epoch == 0 && summary.epochs > 0)
    return "warning: no epoch beat the starting weights, so the model is unchanged; try a lower "
           "--lr";
  const std::string one_class = one_class_warning(summary);
  return one_class.empty() ? baseline_warning(summary) : one_class;
}

}  // namespace halognn
