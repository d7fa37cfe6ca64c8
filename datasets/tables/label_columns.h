// The labels of a node table: a class in one column, a list of them, or a column for each.
#pragma once

#include "datasets/input/line_reader.h"
#include "datasets/labels/classes.h"
#include "datasets/tables/table.h"

namespace halognn {

class LabelColumns {
 public:
  // Takes its columns from the picker. There may be none.
  LabelColumns(ColumnPicker& picker, const ImportOptions& options);

  void read(const Batch& batch, Count row);
  void finish(Dataset& dataset, ColumnUses& uses, const Notify& notify);

 private:
  void read_list(std::string_view cell, const Place& place);
  [[nodiscard]] bool look_like_names(const NodeData& nodes) const;
  void finish_lists(Dataset& dataset, const Notify& notify);
  void finish_tasks(Dataset& dataset, const Notify& notify);

  const ImportOptions& options_;
  std::vector<Count> columns_;
  ColumnNames names_;
  ClassReader classes_;
  // For each node, the numbers of its labels. A list that is unknown holds only `unlabelled`.
  BasicCsr<std::int32_t> cells_;
  std::vector<Count> last_row_with_;  // Of each label in a list.
  Fields words_;
};

}  // namespace halognn
