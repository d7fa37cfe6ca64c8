#include "datasets/tables/time_column.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/columns/value_reader.h"

namespace halognn {

TimeColumn::TimeColumn(ColumnPicker& picker, const ImportOptions& options) : options_(options) {
  if (options.tables.time_column.empty()) return;
  column_ = picker.share(options.tables.time_column, "--time-column");
  name_ = picker.name(*column_);
  cells_ = CellStore({*column_});
  survey_ = ColumnSurvey(picker.matching(options.tables.date_columns).contains(*column_));
}

void TimeColumn::read(const Batch& batch, std::span<const Count> rows) {
  if (!column_ || options_.split.empty()) return;
  for (const Count row : rows)
    survey_.see(batch.value(row, *column_).without_padding(), batch.separator());
  cells_.append(batch, rows);
}

Times TimeColumn::finish(const std::string& file, ColumnUses& uses) {
  if (!column_) return {};
  const ColumnKind kind = survey_.kind();
  Times times{.are_dates = kind != ColumnKind::numbers,
              .origin = fmt::format("{}, column {}", file, quote(name_))};
  constexpr const char* remedy = "name another column in --time-column";
  ValueReader reader(times.are_dates ? ColumnKind::dates : kind, survey_, options_.tables, {},
                     remedy);
  cells_.drain([&](const StoredRow& row) {
    const Place place = [&] { return row.place_in(name_); };
    const double time = reader.read_value(row.cells[0], place);
    const bool is_sound = std::isfinite(time) && !row.cells[0].is_text();
    const std::string cell = is_sound ? "" : row.cells[0].text();
    if (!std::isfinite(time)) {
      throw InputError(
          "{}: {} is no time, so the row may belong to the past or the future; give it one, or "
          "remove the row",
          place(), quote(cell));
    }
    if (!times.are_dates && cell.size() == 8 && cell[0] == '0' && parse_count(cell) > 1'000'000) {
      throw InputError(
          "{}: {} seems to be a date that ends with its year, and would be out of order as a "
          "number; write it as 2024-01-31",
          place(), quote(cell));
    }
    times.values.push_back(time);
    times.first = std::min(times.first, time);
    times.last = std::max(times.last, time);
  });
  uses.add("time", name_,
           times.values.empty()
               ? ""
               : fmt::format(" ({} to {})", times.shown(times.first), times.shown(times.last)));
  return times;
}

}  // namespace halognn
