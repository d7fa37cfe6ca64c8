#include "datasets/columns/cell_store.h"

#include <cstring>

#include "base/error.h"

namespace halognn {
namespace {

// No UTF-8 has this byte.
constexpr char typed_mark = '\xFF';

struct TypedHead {
  char mark = typed_mark;
  ValueType value{};
  bool is_list = false;
  bool is_category = false;
  std::uint32_t bytes = 0;
};

void append_cell(const Cell& cell, std::string& stored) {
  if (cell.type.value == ValueType::text && !cell.type.is_list && !cell.type.is_category)
    return stored.append(cell.bytes).push_back('\0');
  const TypedHead head{typed_mark, cell.type.value, cell.type.is_list, cell.type.is_category,
                       narrow<std::uint32_t>(cell.bytes.size())};
  stored.append(reinterpret_cast<const char*>(&head), sizeof head).append(cell.bytes);
}

Cell take_cell(const char*& next) {
  if (*next != typed_mark) {
    const std::string_view text = next;
    next += text.size() + 1;
    return {text};
  }
  TypedHead head;
  std::memcpy(&head, next, sizeof head);
  next += sizeof head + head.bytes;
  return {{next - head.bytes, next}, {head.value, head.is_list, head.is_category}};
}

}  // namespace

std::string StoredRow::place() const { return fmt::format("{} {}", origin, line); }

std::string StoredRow::place_in(std::string_view column) const {
  return fmt::format("{}, column {}", place(), quote(column));
}

void CellStore::append(const Batch& batch, std::span<const Count> rows) {
  if (are_ids_) batch.require_ids(columns_);
  std::string stored;
  for (const Count row : rows) {
    for (const Count column : columns_) {
      append_cell(
          are_ids_ ? Cell{batch.cell(row, column)} : batch.value(row, column).without_padding(),
          stored);
    }
    lines_.push_back(batch.line(row));
  }
  cells_.append(stored);
  stretches_.push_back({batch.origin(), std::ssize(rows), std::ssize(stored)});
}

void CellStore::drain(const std::function<void(const StoredRow&)>& visit) {
  std::vector<Cell> cells(columns_.size());
  Count first_row = 0;
  Count first_byte = 0;
  for (const Stretch& stretch : stretches_) {
    const std::vector<char> stored = cells_.read(first_byte, stretch.bytes);
    const std::vector<Count> lines = lines_.read(first_row, stretch.rows);
    cells_.release_before(first_byte += stretch.bytes);
    lines_.release_before(first_row += stretch.rows);
    const char* next = stored.data();
    for (const Count line : lines) {
      for (Cell& cell : cells) cell = take_cell(next);
      visit({cells, stretch.origin, line});
    }
  }
}

}  // namespace halognn
