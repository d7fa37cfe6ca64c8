// The columns of an edge table that make its rows examples: a split, and perhaps a label.
#pragma once

#include "datasets/tables/label_columns.h"
#include "datasets/tables/split_columns.h"

namespace halognn {

class EdgeExamples {
 public:
  // Takes its columns from the picker. There are none unless the task has pairs.
  EdgeExamples(const Table& table, ColumnPicker& picker, const ImportOptions& options);

  [[nodiscard]] bool has_columns() const { return label_ || !splits_.columns().empty(); }
  void read(const Batch& batch, std::span<const Count> rows, RawDataset& raw);
  void finish(RawDataset& raw, ColumnUses& uses, const Notify& notify);

 private:
  void refuse_twins(const SpooledEdgeData& data, const NodeData& labels) const;

  const ColumnPicker& picker_;
  const ImportOptions& options_;
  std::optional<Count> label_;
  SplitColumns splits_;
  LabelColumns labels_;
  Count rows_ = 0;
};

}  // namespace halognn
