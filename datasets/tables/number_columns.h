// Several columns of numbers from one table, however long it is.
#pragma once

#include <memory>

#include "base/spool.h"
#include "datasets/tables/number_column.h"

namespace halognn {

class NumberColumns {
 public:
  struct Matrix {
    Count columns = 0;
    Blocks<std::vector<float>> values;  // Whole rows.
  };

  NumberColumns() { stored_->offsets.push_back(0); }

  void add(Count index, std::string name) { columns_.emplace_back(index, std::move(name)); }
  void read(const Batch& batch, std::span<const Count> rows);

  [[nodiscard]] Count size() const { return std::ssize(columns_); }
  const NumberColumn& operator[](Count place) const { return columns_[place]; }
  // Empty unless each of its cells is one number.
  [[nodiscard]] std::vector<float> values_of(Count place) const;

  // Joins the columns at `places`. Refuses an unsound one, with the `remedy`, and decimal marks
  // that clash with the table's `others`.
  [[nodiscard]] Matrix side_by_side(const std::vector<Count>& places, DecimalMarks others,
                                    const char* remedy) const;

 private:
  // Batch after batch, and within each column after column.
  struct Stored {
    Spool<float> values;
    Spool<Count> offsets;
    std::vector<Count> batch_rows;
  };

  std::vector<NumberColumn> columns_;
  std::shared_ptr<Stored> stored_ = std::make_shared<Stored>();
};

}  // namespace halognn
