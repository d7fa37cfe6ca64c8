#include "datasets/columns/categories.h"

#include <cmath>

#include "base/numbers.h"
#include "datasets/input/marks.h"
#include "datasets/labels/classes.h"

namespace halognn {
namespace {

// A column of whole numbers with a blank comes out of pandas as floats.
std::string_view without_point_zero(std::string_view text) {
  return text.ends_with(".0") && parse_number(text) ? text.substr(0, text.size() - 2) : text;
}

}  // namespace

float Categories::number_of(std::string_view cell) {
  constexpr Count most_spellings_each = 16;
  if (are_too_many() || is_surely_missing(cell)) return NAN;
  ++filled_;
  cell = without_point_zero(cell);
  const GlobalId text = texts_.insert(cell);
  if (text == std::ssize(spellings_)) {
    // Codes of one letter often differ in case alone.
    spellings_.push_back({keys_.insert(cell.size() == 1 ? std::string(cell) : spelling_key(cell))});
    too_varied_ = text > most_spellings_each * most_;
  }
  ++spellings_[text].cells;
  return static_cast<float>(spellings_[text].category);
}

SortedTexts Categories::sorted() const {
  std::vector<std::pair<Count, std::string>> commonest(size());
  for (Count text = 0; text < texts_.size(); ++text) {
    auto& best = commonest[spellings_[text].category];
    best = std::max(best, {spellings_[text].cells, composed(text_at(texts_.texts(), text))});
  }
  IdIndex names;
  for (const auto& [cells, name] : commonest) names.insert(name);
  return sorted_texts(names);
}

}  // namespace halognn
