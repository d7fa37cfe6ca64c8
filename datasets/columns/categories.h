// The values of a column of text, as long as they are few.
#pragma once

#include "datasets/ids/id_index.h"

namespace halognn {

// Spellings that differ only in letter case, or as 7 and 7.0 do, are one category.
class Categories {
 public:
  explicit Categories(Count most) : most_(most) {}

  // The number of the cell's category, or NaN for a blank, and for any once there are too many.
  float number_of(std::string_view cell);

  [[nodiscard]] Count size() const { return keys_.size(); }
  [[nodiscard]] bool are_too_many() const { return size() > most_ || too_varied_; }
  [[nodiscard]] Count filled_cells() const { return filled_; }
  // Each is named by its commonest spelling.
  [[nodiscard]] SortedTexts sorted() const;

 private:
  struct Spelling {
    GlobalId category;
    Count cells = 0;
  };

  Count most_;
  bool too_varied_ = false;
  Count filled_ = 0;
  IdIndex keys_;
  IdIndex texts_;
  std::vector<Spelling> spellings_;  // Of each text.
};

}  // namespace halognn
