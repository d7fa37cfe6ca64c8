// Reads a table whose columns have types, in the form in which the Python package hands it over.
// python/halognn/_typed_table.py describes that form.
#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <vector>

#include "datasets/typed/cell.h"

namespace halognn {

inline constexpr std::string_view typed_table_start = "\x89halognn table\n";

struct TypedColumn {
  std::string name;
  CellType type;
  std::string given_type;  // Arrow's name for the type that the user's column has.
};

class TypedReader {
 public:
  // The stream is just past `typed_table_start`. `name` is how messages name the table.
  TypedReader(std::shared_ptr<std::FILE> stream, std::string name);

  [[nodiscard]] const std::vector<TypedColumn>& columns() const { return columns_; }
  // The column that holds a DataFrame's index. One without a name comes last.
  [[nodiscard]] std::optional<Count> index() const { return index_; }

  // Reads the next batch of rows, or returns false at the end.
  bool next();
  [[nodiscard]] Count size() const { return rows_; }
  // From 0, within the whole table.
  [[nodiscard]] Count number_of(Count row) const { return first_row_ + row; }
  [[nodiscard]] Cell cell(Count row, Count column) const {
    const Values& values = values_[column];
    if (!values.is_readable) refuse_unreadable(column);
    if (!values.nulls.empty() && values.nulls[row] != 0) return {};
    const CellType type = columns_[column].type;
    if (!values.ends.empty()) return {piece_of(values.bytes.data(), values.ends, row), type};
    const char* first = &values.bytes[row * type.width()];
    return Cell{{first, first + type.width()}, type}.or_null();
  }
  [[nodiscard]] std::string_view text(Count row, Count column) const {
    const Values& values = values_[column];
    if (values.is_own_text) return piece_of(values.bytes.data(), values.ends, row);
    if (values.text_ends.empty()) spell(column);
    return piece_of(values.texts.data(), values.text_ends, row);
  }
  // Refuses a column whose values cannot tell nodes apart.
  void require_ids(Count column) const;

 private:
  // Threads may spell different columns at once.
  struct alignas(64) Values {
    std::vector<char> nulls;  // Empty if there are none.
    std::vector<Count> ends;  // Of each row's bytes, unless all have one width.
    std::vector<char> bytes;
    // These matter only if the column is used.
    bool is_readable = true;
    std::optional<Count> spoilt_row;
    bool is_own_text = false;
    // Otherwise the rows as text, once that has been asked for.
    mutable std::string texts;
    mutable std::vector<Count> text_ends;
  };

  static std::string_view piece_of(const char* bytes, const std::vector<Count>& ends, Count row) {
    return {bytes + (row == 0 ? 0 : ends[row - 1]), bytes + ends[row]};
  }
  template <class Item>
  void read_buffer(std::vector<Item>& items);
  template <class Use>
  void read_message(const Use& use);
  void check(Count column);
  void spell(Count column) const;
  void require(bool is_sound) const;
  [[noreturn]] void refuse_unreadable(Count column) const;
  [[noreturn]] void reject(Count row, Count column, std::string_view problem) const;

  std::shared_ptr<std::FILE> stream_;
  std::string name_;
  std::vector<TypedColumn> columns_;
  std::optional<Count> index_;
  std::vector<Values> values_;
  Count first_row_ = 0;
  Count rows_ = 0;
};

}  // namespace halognn
