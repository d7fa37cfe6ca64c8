#include "cli/score_report.h"

#include "base/error.h"
#include "cli/reports.h"

namespace halognn {
namespace {

std::string percent(const std::optional<double>& share) {
  return share ? fmt::format("{:.2f}%", 100 * *share) : "-";
}

std::string class_table(const char* split, const SplitScores& scores,
                        const std::vector<std::string>& names) {
  constexpr const char* row = "{:>10} {:>10} {:>10}  {}\n";
  std::string text = fmt::format(row, split, "precision", "recall", "class");
  const Count listed = std::min(std::ssize(names), most_classes_listed);
  for (Count at = 0; at < listed; ++at) {
    const ClassScores& own = scores.classes[at];
    text += fmt::format(row, own.nodes, own.predicted > 0 ? percent(own.precision()) : "-",
                        own.nodes > 0 ? percent(own.recall()) : "-", shown_name(names[at]));
  }
  if (listed < std::ssize(names))
    text += fmt::format("summary.json has all {} classes\n", names.size());
  return text;
}

}  // namespace

std::string score_tables(const RunSummary& summary) {
  if (!summary.evaluation) return {};
  const auto& [valid, test] = *summary.evaluation;
  if (valid.nodes + test.nodes == 0) return {};
  const SplitScores& shown = test.nodes > 0 ? test : valid;
  std::string text =
      class_table(test.nodes > 0 ? "test nodes" : "validation", shown, summary.class_names);
  constexpr const char* row = "{:>10} {:>10} {:>10}\n";
  text += fmt::format(row, "metric", "valid", "test");
  for (std::size_t at = 0; at < metric_names.size(); ++at) {
    const auto metric = static_cast<Metric>(at);
    if (needs_ranking(metric) && !shown.ranked) continue;
    text += fmt::format(row, name_of(metric), percent(valid.value(metric)),
                        percent(test.value(metric)));
  }
  if (shown.ranked && shown.positive)
    text += fmt::format("the positive class is {}\n", quote(summary.class_names[*shown.positive]));
  if (const Count skipped = shown.classes_without_areas(); shown.ranked && skipped > 0)
    text +=
        fmt::format("the areas skip {} class(es) that all or none of those nodes have\n", skipped);
  return text;
}

std::string one_class_warning(const RunSummary& summary) {
  if (!summary.evaluation || summary.class_names.size() < 2) return {};
  const auto& [valid, test] = *summary.evaluation;
  const Count nodes = valid.nodes + test.nodes;
  std::vector<Count> predicted;
  for (Count at = 0; at < std::ssize(summary.class_names); ++at) {
    if (valid.classes[at].predicted + test.classes[at].predicted > 0) predicted.push_back(at);
  }
  if (nodes < 2 || predicted.size() > 1) return {};
  return fmt::format(
      "warning: the model predicts {} for the {} validation and test nodes; try --class-weights "
      "balanced with --metric f1-macro, and --normalize standard",
      predicted.empty() ? "no label"
                        : "only one class, " + quote(summary.class_names[predicted[0]]) + ",",
      nodes);
}

}  // namespace halognn
