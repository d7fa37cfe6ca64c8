#include "tasks/score_sheet.h"

#include <nlohmann/json.hpp>

#include "base/optional_json.h"

namespace halognn {
namespace {

using Json = nlohmann::ordered_json;

Json metrics_json(const ScoreSheet& sheet, const SplitScores& scores) {
  if (scores.nodes == 0) return nullptr;
  Json json{{sheet.task.examples(), scores.nodes}};
  for (const Metric& metric : sheet.metrics) json[metric.name] = or_null(metric.of(scores));
  return json;
}

void add_classes(const ScoreSheet& sheet, const SplitScores& scores, Json& json) {
  if (scores.ranked) json["classes_without_auc"] = scores.classes_without_areas();
  if (scores.positive) json["positive_class"] = sheet.names[*scores.positive];
  for (std::size_t at = 0; at < sheet.names.size(); ++at) {
    const ClassScores& own = scores.classes[at];
    Json entry{{"class", sheet.names[at]},   {sheet.task.examples(), own.nodes},
               {"predicted", own.predicted}, {"precision", own.precision()},
               {"recall", own.recall()},     {"f1", own.f1()}};
    if (own.areas) entry.update({{"roc-auc", own.areas->roc}, {"pr-auc", own.areas->pr}});
    json["per_class"].push_back(entry);
  }
}

void add_targets(const ScoreSheet& sheet, const SplitScores& scores, Json& json) {
  for (std::size_t at = 0; at < scores.targets.size(); ++at) {
    Json entry{{"target", sheet.names[at]}};
    const TargetScores& own = scores.targets[at];
    if (own.known > 0) entry.update(metrics_json(sheet, {.nodes = own.known, .targets = {own}}));
    json["per_target"].push_back(entry);
  }
}

}  // namespace

ScoreSheet score_sheet(const TaskData& data, const Outputs& outputs, const ScoreDetail& detail,
                       const std::vector<std::pair<std::string, Split>>& splits) {
  const DatasetSummary& dataset = data.dataset;
  const Task& task = task_of(dataset);
  ScoreSheet sheet{dataset.task, dataset.class_names,
                   reported_metrics(dataset.task.kind, detail.metric), task.baseline_name(dataset)};
  for (const auto& [name, split] : splits) {
    sheet.splits.push_back(
        {name, task.score(data, split, outputs, detail), task.baseline(data, split, detail)});
  }
  return sheet;
}

Json to_json(const ScoreSheet& sheet) {
  Json json{{"scores", nullptr}, {"baseline", {{"name", sheet.baseline_name}}}};
  for (const auto& [name, model, baseline] : sheet.splits) {
    json["baseline"]["scores"][name] = metrics_json(sheet, baseline);
    Json& own = json["scores"][name] = metrics_json(sheet, model);
    if (own.is_null()) continue;
    if (sheet.task.kind == TaskKind::classes) add_classes(sheet, model, own);
    add_targets(sheet, model, own);
  }
  return json;
}

}  // namespace halognn
