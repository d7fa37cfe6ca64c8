// The split of a table: named in one column, or marked in a mask column for each.
#pragma once

#include "datasets/splits.h"
#include "datasets/tables/table.h"

namespace halognn {

class SplitColumns {
 public:
  SplitColumns() = default;
  // Takes its columns from the picker. There may be none.
  SplitColumns(ColumnPicker& picker, const std::string& chosen);

  [[nodiscard]] std::vector<Count> columns() const;
  // The bits of the splits that a row is in. It may give its split both by name and by masks.
  [[nodiscard]] std::uint8_t splits_in(const Batch& batch, Count row) const;
  // These two are for a table of nodes.
  void read(const Batch& batch, Count row);
  void finish(Dataset& dataset) const;  // Comes after the labels.

 private:
  struct Member {
    GlobalId node;
    Split split;
    std::size_t origin;
    Count line;
  };

  std::optional<Count> named_;
  std::vector<std::pair<Count, Split>> masks_;
  GlobalId node_ = 0;
  std::vector<std::string> origins_;  // Of each batch.
  std::vector<Member> members_;
};

}  // namespace halognn
