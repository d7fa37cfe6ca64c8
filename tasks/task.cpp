#include "tasks/task.h"

#include "base/csv.h"

namespace halognn {

std::string TableForm::cell(std::string_view text) const {
  return raw_ids ? raw_csv_cell(text) : csv_cell(text);
}

const Task& task_of(const DatasetSummary& dataset) {
  return dataset.multi_label ? multi_label_task() : single_label_task();
}

const Task& task_of(const Model& model) {
  return model.multi_label ? multi_label_task() : single_label_task();
}

}  // namespace halognn
