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

using NamedSplits = std::vector<std::pair<std::string, SplitScores>>;

// The classes are those of the last split that has nodes.
std::string split_tables(const NamedSplits& splits, const std::vector<std::string>& names,
                         const char* whole) {
  const auto last = std::find_if(splits.rbegin(), splits.rend(),
                                 [](const auto& split) { return split.second.nodes > 0; });
  if (last == splits.rend()) return {};
  const SplitScores& shown = last->second;
  std::string text =
      class_table(last->first == "valid" ? "validation" : last->first + " nodes", shown, names);
  if (most_classes_listed < std::ssize(names))
    text += fmt::format("{} has all {} classes\n", whole, names.size());
  text += fmt::format("{:>10}", "metric");
  for (const auto& [name, scores] : splits) text += fmt::format(" {:>10}", name);
  for (const Metric& metric : metrics()) {
    if (metric.needs_ranking && !shown.ranked) continue;
    text += fmt::format("\n{:>10}", metric.name);
    for (const auto& [name, scores] : splits)
      text += fmt::format(" {:>10}", percent(metric.of(scores)));
  }
  text += '\n';
  if (shown.ranked && shown.positive)
    text += fmt::format("the positive class is {}\n", quote(names[*shown.positive]));
  if (const Count skipped = shown.classes_without_areas(); shown.ranked && skipped > 0)
    text +=
        fmt::format("the areas skip {} class(es) that all or none of those nodes have\n", skipped);
  return text;
}

}  // namespace

std::string score_tables(const RunSummary& summary) {
  if (!summary.evaluation) return {};
  return split_tables({{"valid", summary.evaluation->valid}, {"test", summary.evaluation->test}},
                      summary.class_names, "summary.json");
}

std::string to_text(const ModelScores& scores) {
  std::string text = split_tables(scores.splits, scores.class_names, "--json");
  if (scores.thresholds.empty()) return text;
  constexpr const char* row = "{:>12} {:>10} {:>10} {:>10}  {}\n";
  text += fmt::format(row, "--threshold", "precision", "recall", "F1",
                      scores.splits.size() > 1 ? "on the validation nodes" : "on all nodes");
  for (const auto& [aim, threshold, own] : scores.thresholds) {
    text += fmt::format(row, fmt::format("{:.7g}", threshold), percent(own.precision()),
                        percent(own.recall()), percent(own.f1()), aim);
  }
  return text;
}

std::string to_json_text(const ModelScores& scores) {
  nlohmann::ordered_json json;
  for (const auto& [name, own] : scores.splits)
    json["scores"][name] = to_json(own, scores.class_names);
  for (const auto& [aim, threshold, own] : scores.thresholds) {
    json["thresholds"].push_back({{"aim", aim},
                                  {"threshold", threshold},
                                  {"precision", own.precision()},
                                  {"recall", own.recall()},
                                  {"f1", own.f1()}});
  }
  return json.dump(2) + '\n';
}

std::string one_class_warning(const RunSummary& summary) {
  if (!summary.evaluation || summary.class_names.size() < 2) return {};
  const auto& [valid, test, loss] = *summary.evaluation;
  const Count nodes = valid.nodes + test.nodes;
  std::vector<Count> predicted;
  for (Count at = 0; at < std::ssize(summary.class_names); ++at) {
    if (valid.classes[at].predicted + test.classes[at].predicted > 0) predicted.push_back(at);
  }
  if (nodes < 2 || predicted.size() > 1) return {};
  return fmt::format(
      "warning: the model predicts {} for the {} validation and test nodes; try --class-weights "
      "balanced, or predict with the --threshold that 'evaluate' gives",
      predicted.empty() ? "no label"
                        : "only one class, " + quote(summary.class_names[predicted[0]]) + ",",
      nodes);
}

}  // namespace halognn
