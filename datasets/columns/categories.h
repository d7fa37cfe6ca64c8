// The values of a column of text, as long as they are few.
#pragma once

#include "datasets/ids/id_index.h"
#include "datasets/typed/cell.h"

namespace halognn {

// Spellings that differ only in letter case, or as 7 and 7.0 do, are one category. Single letters,
// and the values of a column whose type is a category, keep their case.
class Categories {
 public:
  // With a `separator`, a cell of text lists several categories.
  Categories(Count most, std::string separator) : most_(most), separator_(std::move(separator)) {}

  // A number for the cell's category, or for the set of those that it lists. It is NaN for a blank,
  // and for any cell once there are too many.
  float number_of(const Cell& cell);

  [[nodiscard]] Count size() const { return keys_.size(); }
  [[nodiscard]] Count numbers() const { return sets_.rows(); }
  [[nodiscard]] bool are_too_many() const;
  [[nodiscard]] Count filled_cells() const { return filled_; }
  // Whether a cell looked like a list, such as a|b, and was not taken for one.
  [[nodiscard]] bool may_be_lists() const { return may_be_lists_; }
  // Each is named by its commonest spelling.
  [[nodiscard]] SortedTexts sorted() const;
  // For each number, the ascending places of its categories among the sorted ones.
  [[nodiscard]] BasicCsr<std::int32_t> places_in(const SortedTexts& sorted) const;

 private:
  struct Spelling {
    GlobalId category;
    Count cells = 0;
    GlobalId number = IdIndex::absent;  // Of the set that has only this category.
  };

  // Null for a blank.
  Spelling* spelling_of(const Cell& cell);
  GlobalId number_of_set(std::vector<std::int32_t> categories);

  Count most_;
  std::string separator_;
  bool may_be_lists_ = false;
  bool too_varied_ = false;
  Count filled_ = 0;
  IdIndex keys_;
  IdIndex texts_;
  std::vector<Spelling> spellings_;  // Of each text.
  IdIndex set_keys_;
  BasicCsr<std::int32_t> sets_;
};

}  // namespace halognn
