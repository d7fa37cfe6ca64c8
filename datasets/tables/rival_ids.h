// Where a table's row index gives the ids, a column of real ids would silently join the wrong
// nodes.
#pragma once

#include <unordered_set>

#include "datasets/tables/table.h"

namespace halognn {

// Looks for a column of whole numbers that all differ. The first rows are enough to tell.
class RivalIds {
 public:
  RivalIds(const std::vector<Count>& columns, const ColumnPicker& picker);

  void read(const Batch& batch);
  void refuse_any(const std::string& file) const;

 private:
  struct Candidate {
    Count column;
    std::string name;
    std::unordered_set<double> numbers;
  };

  std::vector<Candidate> candidates_;
  Count most_numbers_;
};

}  // namespace halognn
