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

bool Categories::are_too_many() const {
  constexpr Count most_exact_in_a_float = 1 << 24;
  return size() > most_ || too_varied_ || numbers() > most_exact_in_a_float;
}

Categories::Spelling* Categories::spelling_of(const Cell& cell) {
  // Each of a declared category's values is meant.
  const bool is_exact = cell.type.is_category;
  constexpr Count most_spellings_each = 16;
  const std::string shown = cell.is_text() ? "" : cell.text();
  std::string_view name = cell.is_text() ? trimmed(cell.bytes) : shown;
  if (are_too_many() || (is_exact ? name.empty() : is_surely_missing(name))) return nullptr;
  ++filled_;
  if (!is_exact) name = without_point_zero(name);
  const GlobalId text = texts_.insert(name);
  if (text == std::ssize(spellings_)) {
    // Codes of one letter often differ in case alone.
    spellings_.push_back(
        {keys_.insert(name.size() == 1 || is_exact ? composed(name) : spelling_key(name))});
    too_varied_ = text > most_spellings_each * most_;
  }
  ++spellings_[text].cells;
  return &spellings_[text];
}

GlobalId Categories::number_of_set(std::vector<std::int32_t> categories) {
  std::ranges::sort(categories);
  categories.erase(std::unique(categories.begin(), categories.end()), categories.end());
  const GlobalId number = set_keys_.insert(
      {reinterpret_cast<const char*>(categories.data()), std::span(categories).size_bytes()});
  if (number == numbers()) {
    sets_.entries.insert(sets_.entries.end(), categories.begin(), categories.end());
    sets_.end_row();
  }
  return number;
}

float Categories::number_of(const Cell& cell) {
  if (cell.type.is_list || (cell.is_text() && !separator_.empty())) {
    std::vector<std::int32_t> listed;
    const auto add = [&](const Cell& entry) {
      if (const Spelling* own = spelling_of(entry))
        listed.push_back(narrow<std::int32_t>(own->category));
    };
    if (cell.type.is_list) {
      cell.for_each_entry(add);
    } else {
      for (const std::string_view piece : pieces_of(cell.bytes, separator_[0]))
        add({piece, cell.type});
    }
    return listed.empty() ? NAN : static_cast<float>(number_of_set(std::move(listed)));
  }
  may_be_lists_ |= cell.is_text() && !are_too_many() && contains(cell.bytes, "|");
  Spelling* own = spelling_of(cell);
  if (own == nullptr) return NAN;
  if (own->number == IdIndex::absent)
    own->number = number_of_set({narrow<std::int32_t>(own->category)});
  return static_cast<float>(own->number);
}

BasicCsr<std::int32_t> Categories::places_in(const SortedTexts& sorted) const {
  BasicCsr<std::int32_t> places = sets_;
  for (std::int32_t& category : places.entries) category = sorted.places[category];
  for (Count set = 0; set < places.rows(); ++set) {
    std::sort(places.entries.begin() + places.offsets[set],
              places.entries.begin() + places.offsets[set + 1]);
  }
  return places;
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
