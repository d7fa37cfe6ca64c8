// Whole numbers that name or count the rows, and so say nothing about them.
#pragma once

#include <string_view>
#include <vector>

#include "datasets/typed/cell.h"

namespace halognn {

// As "user_id" and "raceId" do, but not "paid".
bool names_an_id(std::string_view column);

// Watches a column of whole numbers. Its first rows are enough to tell whether they differ.
class IdWatch {
 public:
  // Keeps up to `most` of the cells.
  explicit IdWatch(Count most) : most_(most) {}

  void see(const Cell& value);

  // 0, 1, 2 and so on, or the same from 1.
  [[nodiscard]] bool counts_rows() const;
  [[nodiscard]] Count kept() const { return std::ssize(hashes_); }
  [[nodiscard]] Count distinct() const;

 private:
  Count most_;
  std::vector<std::uint64_t> hashes_;
  Count rows_ = 0;
  Count first_ = 0;
  bool counts_ = true;
};

}  // namespace halognn
