#include "datasets/ids/id_index.h"

#include <xxhash.h>

#include <cmath>

#include "base/numbers.h"

namespace halognn {

IdIndex::Key IdIndex::key_of(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return {hash.low64, hash.high64};
}

GlobalId IdIndex::insert(std::string_view text, Key key) {
  Slot& slot = slots_[place_of(key)];
  if (slot.row != absent) return slot.row;
  slot = {key, size()};
  append_text(texts_, text);
  if (2 * size() > std::ssize(slots_)) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (old.row != absent) slots_[place_of(old.key)] = old;
    }
  }
  return size() - 1;
}

SortedTexts sorted_texts(const IdIndex& index) {
  std::vector<std::tuple<double, std::string_view, Count>> order;
  for (Count row = 0; row < index.size(); ++row) {
    const std::string_view text = text_at(index.texts(), row);
    const double value = parse_number(text).value_or(NAN);
    order.emplace_back(std::isnan(value) ? HUGE_VAL : value, text, row);
  }
  std::ranges::sort(order);
  SortedTexts sorted{.places = std::vector<std::int32_t>(index.size())};
  for (const auto& [value, text, row] : order) {
    sorted.places[row] = narrow<std::int32_t>(sorted.texts.size());
    sorted.texts.emplace_back(text);
  }
  return sorted;
}

std::vector<std::string> renumber_in_order(const IdIndex& index, Spool<std::int32_t>& numbers) {
  SortedTexts sorted = sorted_texts(index);
  numbers.update([&](std::int32_t& number) { number = sorted.places[number]; });
  return std::move(sorted.texts);
}

void drop_row_numbers(TextColumn& names) {
  for (Count row = 0; row < names.rows(); ++row) {
    if (parse_plain_count(text_at(names, row)) != row) return;
  }
  names = {};
}

}  // namespace halognn
