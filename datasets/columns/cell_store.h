// Some columns of a table, kept as they came until all of their cells have been seen.
#pragma once

#include "base/memory/spool.h"
#include "datasets/tables/table.h"

namespace halognn {

struct StoredRow {
  std::span<const Cell> cells;
  const std::string& origin;
  Count line;

  [[nodiscard]] std::string place() const;
  [[nodiscard]] std::string place_in(std::string_view column) const;
};

class CellStore {
 public:
  CellStore() = default;
  // Ids become text, and keep the spaces around them.
  explicit CellStore(std::vector<Count> columns, bool are_ids = false)
      : columns_(std::move(columns)), are_ids_(are_ids) {}

  void append(const Batch& batch, std::span<const Count> rows);
  // Frees the rows as it goes.
  void drain(const std::function<void(const StoredRow&)>& visit);

 private:
  struct Stretch {
    std::string origin;
    Count rows;
    Count bytes;
  };

  std::vector<Count> columns_;
  bool are_ids_ = false;
  std::vector<Stretch> stretches_;
  Spool<char> cells_;  // Text ends in a NUL, which none holds. Any other cell states its size.
  Spool<Count> lines_;
};

}  // namespace halognn
