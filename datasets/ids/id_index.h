// Numbers texts, such as node ids, in the order in which they first come.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/memory/spool.h"
#include "graph/node_data.h"

namespace halognn {

// Texts are told apart by a 128-bit hash, which spares a lookup two cache misses. Among four
// billion of them, the chance that any two agree is below 1e-19.
class IdIndex {
 public:
  static constexpr GlobalId absent = -1;

  struct Key {
    std::uint64_t low = 0;
    std::uint64_t high = 0;

    bool operator==(const Key&) const = default;
  };
  static Key key_of(std::string_view text);

  [[nodiscard]] Count size() const { return texts_.rows(); }
  [[nodiscard]] const TextColumn& texts() const { return texts_; }

  void prefetch(Key key) const {
    // A search often goes on into the next cache line.
    const Slot* slot = &slots_[key.low & (slots_.size() - 1)];
    __builtin_prefetch(slot);
    __builtin_prefetch(reinterpret_cast<const char*>(slot) + 64);
  }
  [[nodiscard]] GlobalId find(Key key) const { return slots_[place_of(key)].row; }
  [[nodiscard]] GlobalId find(std::string_view text) const { return find(key_of(text)); }
  // Returns the text's number, old or new.
  GlobalId insert(std::string_view text, Key key);
  GlobalId insert(std::string_view text) { return insert(text, key_of(text)); }

 private:
  struct Slot {
    Key key;
    GlobalId row = absent;
  };

  [[nodiscard]] std::size_t place_of(Key key) const {
    std::size_t place = key.low & (slots_.size() - 1);
    while (slots_[place].row != absent && slots_[place].key != key)
      place = (place + 1) & (slots_.size() - 1);
    return place;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  TextColumn texts_;
};

struct SortedTexts {
  std::vector<std::string> texts;
  std::vector<std::int32_t> places;  // Where each of the index's texts went.
};

// Numbers come first, by value, and then other text by its bytes.
SortedTexts sorted_texts(const IdIndex& index);

// Turns the index's numbers into places among its sorted texts, which it returns.
std::vector<std::string> renumber_in_order(const IdIndex& index, Spool<std::int32_t>& numbers);

// Empties names that only spell out the row numbers.
void drop_row_numbers(TextColumn& names);

}  // namespace halognn
