// The labels of a table: a class in one column, a list of them, a column for each, or targets.
#pragma once

#include "datasets/columns/cell_store.h"
#include "datasets/columns/survey.h"
#include "datasets/input/line_reader.h"
#include "datasets/labels/classes.h"
#include "datasets/labels/targets.h"

namespace halognn {

class LabelColumns {
 public:
  // There may be no columns. Those that no flag has named may turn out to be names.
  LabelColumns(std::vector<Count> columns, bool are_named, const Table& table,
               const ImportOptions& options);

  void read(const Batch& batch, std::span<const Count> rows);
  // The dataset has a node for each row that was read.
  void finish(Dataset& dataset, ColumnUses& uses, const Notify& notify);

 private:
  [[nodiscard]] bool is_unknown(std::string_view cell) const;
  [[nodiscard]] bool are_targets() const;
  void finish_targets(Dataset& dataset);
  void number_classes();
  [[nodiscard]] bool are_lists() const { return classes_.source() == LabelSource::lists; }
  void survey(const Cell& cell, char separator, ColumnSurvey& own);
  void read_list(const Cell& cell, const Place& place);
  void add_listed(std::string_view name, const Cell& list, const Place& place);
  [[nodiscard]] bool look_like_names(const NodeData& nodes) const;
  void refuse_vectors() const;
  void finish_lists(Dataset& dataset, const Notify& notify);
  // Several columns, each with a 0 or 1 for one label.
  void finish_tasks(Dataset& dataset, const Notify& notify);

  const Table& table_;
  const ImportOptions& options_;
  std::vector<Count> columns_;
  bool are_named_;
  ColumnNames names_;
  // The cells wait, since only all of them together tell classes from targets.
  CellStore waiting_;
  std::vector<ColumnSurvey> surveys_;
  FractionCount fractions_by_point_;
  FractionCount fractions_by_comma_;
  ClassReader classes_;
  // For each row, the numbers of its labels. A list that is unknown holds only `unlabelled`.
  BasicCsr<std::int32_t> cells_;
  std::vector<Count> last_row_with_;  // Of each label in a list.
  Fields words_;
};

}  // namespace halognn
