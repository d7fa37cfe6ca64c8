// The labels of a node table: a class in one column, a list of them, or a column for each.
#pragma once

#include "datasets/id_index.h"
#include "datasets/import_options.h"
#include "datasets/input/line_reader.h"
#include "datasets/labels.h"
#include "datasets/tables/table.h"

namespace halognn {

class LabelColumns {
 public:
  // Takes its columns from the picker. There may be none.
  LabelColumns(ColumnPicker& picker, const TableOptions& options);

  [[nodiscard]] const std::vector<Count>& columns() const { return columns_; }
  void read(const Batch& batch, Count row);
  void finish(Dataset& dataset, const Notify& notify);

 private:
  GlobalId number_of(std::string_view text, const Batch& batch, Count row);
  [[nodiscard]] bool are_numbers() const;
  [[nodiscard]] std::vector<double> values_of_texts() const;
  [[nodiscard]] bool look_like_names(const Notify& notify) const;
  void finish_classes(Dataset& dataset, const Notify& notify);
  void finish_lists(Dataset& dataset);
  void finish_tasks(Dataset& dataset, const Notify& notify);

  const TableOptions& options_;
  std::vector<Count> columns_;
  ColumnNames names_;
  IdIndex texts_;
  std::vector<std::string> first_places_;  // Of each text, up to the most classes.
  BasicCsr<GlobalId> cells_;               // For each node, the numbers of its texts.
  Fields words_;
};

}  // namespace halognn
