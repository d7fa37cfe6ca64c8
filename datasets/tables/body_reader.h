// The rows of one file below its header. Each is data, or is skipped and counted.
#pragma once

#include "datasets/tables/table.h"

namespace halognn {

class BodyReader {
 public:
  // The `header` is the file's first row, or else empty. `batch` says where the columns are.
  BodyReader(Batch batch, ColumnNames header, Count columns, const BatchVisitor& visit)
      : batch_(std::move(batch)), header_(std::move(header)), columns_(columns), visit_(visit) {}

  void read(TextStream text, Count first_line, const FooterTest& is_data, const Notify& notify);

 private:
  // Sets the batch to the rows that are neither blank nor stray.
  void choose(const Rows& rows, Count first_row);
  // Refuses a row that does not fit the columns.
  void hand_over(const Rows& rows);
  // The held rows turn out to be data.
  void release(Count count);

  Batch batch_;
  ColumnNames header_;
  Count columns_;
  const BatchVisitor& visit_;
  Rows held_;  // Rows that are footers if nothing follows them.
  bool is_first_ = true;
  Count skipped_ = 0;
  Count first_skipped_line_ = 0;
};

}  // namespace halognn
