#include "tasks/task.h"

#include "base/csv.h"

namespace halognn {
namespace {

const Task& task_for(TaskKind kind, bool multi_label) {
  if (kind == TaskKind::links) return links_task();
  if (kind == TaskKind::regression) return regression_task();
  return multi_label ? multi_label_task() : single_label_task();
}

}  // namespace

std::string TableForm::cell(std::string_view text) const {
  return raw_ids ? raw_csv_cell(text) : csv_cell(text);
}

ClassBalance baseline_balance(const TaskData& data, Split scored) {
  return balance_of(data.ranks, data.examples(), baseline_split(data.dataset, scored),
                    data.dataset.classes());
}

const Task& task_of(const DatasetSummary& dataset) {
  return task_for(dataset.task.kind, dataset.multi_label);
}

const Task& task_of(const Model& model) { return task_for(model.task, model.multi_label); }

}  // namespace halognn
