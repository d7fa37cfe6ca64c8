// The features of a node table: the columns that the user lists, or else the numeric ones.
#pragma once

#include "datasets/import_options.h"
#include "datasets/tables/number_columns.h"
#include "graph/dataset.h"

namespace halognn {

class FeatureColumns {
 public:
  // Comes last, since it looks at every column that the picker has left.
  FeatureColumns(ColumnPicker& picker, const ImportOptions& options);

  void read(const Batch& batch);
  // Where the row index gives the ids, a column of real ids would silently join the wrong nodes.
  void refuse_rival_ids(const ColumnPicker& picker, const std::string& file) const;
  // Returns the columns that are features.
  std::vector<Count> finish(const ColumnPicker& picker, Dataset& dataset, const Notify& notify);
  [[nodiscard]] const std::vector<Count>& unused() const { return unused_; }

 private:
  bool listed_;
  NumberColumns columns_;
  std::vector<Count> unused_;
};

}  // namespace halognn
