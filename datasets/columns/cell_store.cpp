#include "datasets/columns/cell_store.h"

#include "base/error.h"

namespace halognn {

std::string StoredRow::place() const { return fmt::format("{}, line {}", file, line); }

void CellStore::append(const Batch& batch, std::span<const Count> rows) {
  std::string text;
  for (const Count row : rows) {
    for (const Count column : columns_) {
      const std::string_view cell = batch.cell(row, column);
      text.append(are_ids_ ? cell : trimmed(cell)).push_back('\0');
    }
    lines_.push_back(batch.line(row));
  }
  text_.append(text);
  stretches_.push_back({batch.file(), std::ssize(rows), std::ssize(text)});
}

void CellStore::drain(const std::function<void(const StoredRow&)>& visit) {
  std::vector<std::string_view> cells(columns_.size());
  Count first_row = 0;
  Count first_byte = 0;
  for (const Stretch& stretch : stretches_) {
    const std::vector<char> text = text_.read(first_byte, stretch.bytes);
    const std::vector<Count> lines = lines_.read(first_row, stretch.rows);
    text_.release_before(first_byte += stretch.bytes);
    lines_.release_before(first_row += stretch.rows);
    const char* next = text.data();
    for (const Count line : lines) {
      for (std::string_view& cell : cells) {
        cell = next;
        next += cell.size() + 1;
      }
      visit({cells, stretch.file, line});
    }
  }
}

}  // namespace halognn
