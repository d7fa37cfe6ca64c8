// The column that says when each row of a table came: dates, or numbers that rise with time.
#pragma once

#include "datasets/columns/cell_store.h"
#include "datasets/columns/survey.h"
#include "datasets/raw_dataset.h"

namespace halognn {

class TimeColumn {
 public:
  // Takes its column from the picker, if a flag names one. It may have another role too.
  TimeColumn(ColumnPicker& picker, const ImportOptions& options);

  void read(const Batch& batch, std::span<const Count> rows);
  // Without a split to draw, there are none.
  Times finish(const std::string& file, ColumnUses& uses);

 private:
  const ImportOptions& options_;
  std::optional<Count> column_;
  std::string name_;
  CellStore cells_;
  ColumnSurvey survey_{false};
};

}  // namespace halognn
