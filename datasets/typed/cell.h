// One value of a table: text that is still to be understood, or a value whose type is known.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "base/text.h"

namespace halognn {

// `text` may spell anything, as in a CSV file. A `string` was declared to be one. An `instant`
// counts microseconds from 1970, and a column of type `other` has no values.
enum class ValueType : std::uint8_t {
  text,
  string,
  truth,
  int64,
  uint64,
  float32,
  float64,
  instant,
  other
};
inline constexpr std::array value_type_names{"text",    "string",  "truth",   "int64", "uint64",
                                             "float32", "float64", "instant", "other"};

// Four bytes are copied in one move.
struct alignas(4) CellType {
  ValueType value = ValueType::text;
  bool is_list = false;
  bool is_category = false;

  [[nodiscard]] bool has_text() const { return value <= ValueType::string; }
  [[nodiscard]] bool has_floats() const {
    return value == ValueType::float32 || value == ValueType::float64;
  }
  // The bytes of one value, unless it is text.
  [[nodiscard]] Count width() const {
    return value == ValueType::truth ? 1 : value == ValueType::float32 ? 4 : 8;
  }
};

// A null is the empty text. A list has its values end to end, with a NUL after each string.
struct Cell {
  std::string_view bytes;
  CellType type;

  [[nodiscard]] bool is_text() const { return type.has_text() && !type.is_list; }
  [[nodiscard]] bool is_date() const { return is_plain() && type.value == ValueType::instant; }
  [[nodiscard]] bool is_number() const { return is_plain() && !type.has_text() && !is_date(); }
  [[nodiscard]] bool is_vector() const { return type.is_list && !type.has_text(); }

  // Of a single value that is no text. A date counts days, as spreadsheets do.
  [[nodiscard]] double number() const;
  // It has all digits. A whole number has no fraction, whatever its type, since pandas makes floats
  // of a column of integers with gaps.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Cell without_padding() const { return {is_text() ? trimmed(bytes) : bytes, type}; }
  // A NaN is a null.
  [[nodiscard]] Cell or_null() const {
    return type.has_floats() && !type.is_list && std::isnan(number()) ? Cell{} : *this;
  }

  // Of a list.
  template <class Visit>
  void for_each_entry(Visit visit) const {
    for (std::string_view rest = bytes; !rest.empty();) {
      const std::size_t size = type.has_text() ? rest.find('\0') : type.width();
      visit(Cell{rest.substr(0, size), {type.value, false, type.is_category}});
      rest.remove_prefix(size + (type.has_text() ? 1 : 0));
    }
  }

 private:
  template <class Value>
  [[nodiscard]] Value as() const {
    Value value{};
    std::memcpy(&value, &bytes.front(), sizeof value);
    return value;
  }
  [[nodiscard]] bool is_plain() const { return !type.is_list && !type.is_category; }
};

}  // namespace halognn
