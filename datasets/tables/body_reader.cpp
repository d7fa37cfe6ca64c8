#include "datasets/tables/body_reader.h"

#include <numeric>

#include "base/error.h"
#include "datasets/tables/stray_rows.h"

namespace halognn {
namespace {

constexpr Count most_footers = 8;

Count filled_cells(const Rows& rows, Count row) {
  Count filled = rows.width(row);
  while (filled > 0 && rows.cell(row, filled - 1).empty()) --filled;
  return filled;
}

}  // namespace

void BodyReader::choose(const Rows& rows, Count first_row) {
  batch_.kept_.clear();
  for (Count row = first_row; row < rows.size(); ++row) {
    if (filled_cells(rows, row) == 0) continue;
    if (!is_decoration(rows, row, batch_.separator_, columns_) &&
        !repeats_header(rows, row, header_, batch_.file_)) {
      batch_.kept_.push_back(row);
    } else if (skipped_++ == 0) {
      first_skipped_line_ = rows.line(row);
    }
  }
}

void BodyReader::hand_over(const Rows& rows) {
  if (batch_.kept_.empty()) return;
  for (const Count row : batch_.kept_) {
    const Count width = rows.width(row);
    if (width == columns_ || (width > columns_ && filled_cells(rows, row) <= columns_)) continue;
    const bool has_row_names =
        is_first_ && row == batch_.kept_[0] && !header_.empty() && width == columns_ + 1;
    throw InputError(
        "{}, line {}: the row that starts with {} has {} cells for {} columns; give each column "
        "one, and put a cell that holds {:?} in quotes{}",
        batch_.file_, rows.line(row), quote(rows.cell(row, 0)), width, columns_, batch_.separator_,
        has_row_names ? " (R's write.table needs row.names=FALSE)" : "");
  }
  is_first_ = false;
  batch_.rows_ = &rows;
  visit_(batch_);
}

void BodyReader::release(Count count) {
  std::vector<Count> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  std::swap(rows, batch_.kept_);
  hand_over(held_);
  std::swap(rows, batch_.kept_);
  Rows rest;
  for (Count row = count; row < held_.size(); ++row) rest.append(held_, row);
  held_ = std::move(rest);
}

void BodyReader::read(TextStream text, Count first_line, const FooterTest& is_data,
                      const Notify& notify) {
  CsvReader reader(std::move(text), batch_.separator_, first_line);
  Count first_row = header_.empty() ? 0 : 1;
  while (const Rows* rows = reader.next()) {
    if (rows->size() == 0) continue;
    choose(*rows, std::exchange(first_row, 0));
    std::vector<Count>& kept = batch_.kept_;
    const auto is_footer = [&](Count row) { return footer_text(*rows, row, columns_).has_value(); };
    const std::vector footers(std::find_if_not(kept.rbegin(), kept.rend(), is_footer).base(),
                              kept.end());
    kept.resize(kept.size() - footers.size());
    if (!kept.empty()) release(held_.size());
    hand_over(*rows);
    for (const Count row : footers) held_.append(*rows, row);
    if (held_.size() > most_footers) release(held_.size());
  }
  Count data = is_data ? held_.size() : 0;
  while (data > 0 && !is_data(footer_text(held_, data - 1, columns_).value_or(""))) --data;
  release(data);
  for (Count row = 0; row < held_.size(); ++row) {
    notify(fmt::format("{}, line {}: skipped {} as a total or a remark below the table",
                       batch_.file_, held_.line(row),
                       quote(footer_text(held_, row, columns_).value_or(""))));
  }
  if (skipped_ > 0) {
    notify(fmt::format(
        "{}: skipped {} comment(s), rule(s) or repeated header(s), the first on line {}",
        batch_.file_, skipped_, first_skipped_line_));
  }
}

}  // namespace halognn
