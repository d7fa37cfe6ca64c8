// The split of a node table: named in one column, or marked in a mask column for each.
#pragma once

#include "datasets/splits.h"
#include "datasets/tables/table.h"

namespace halognn {

class SplitColumns {
 public:
  // Takes its columns from the picker. There may be none.
  SplitColumns(ColumnPicker& picker, const std::string& chosen);

  [[nodiscard]] std::vector<Count> columns() const;
  void read(const Batch& batch, Count row);
  // Comes after the labels.
  void finish(Dataset& dataset) const;

 private:
  struct Member {
    GlobalId node;
    Split split;
    std::size_t file;
    Count line;
  };

  void add(Split split, const Batch& batch, Count row);

  std::optional<Count> named_;
  std::vector<std::pair<Count, Split>> masks_;
  GlobalId node_ = 0;
  std::vector<std::string> files_;
  std::vector<Member> members_;
};

}  // namespace halognn
