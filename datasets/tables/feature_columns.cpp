#include "datasets/tables/feature_columns.h"

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "datasets/features.h"

namespace halognn {
namespace {

// Fewer rows than this may count or differ by chance.
constexpr Count fewest_telling_rows = 8;

bool counts_rows(const std::vector<float>& values) {
  Count row = 0;
  return std::ssize(values) >= fewest_telling_rows && (values[0] == 0 || values[0] == 1) &&
         std::ranges::all_of(values, [&](float value) {
           return value == static_cast<float>(row++ + (values[0] == 0 ? 0 : 1));
         });
}

bool could_be_ids(std::vector<float> values, const std::string& name) {
  std::ranges::sort(values);
  return !values.empty() &&
         (std::ssize(values) >= fewest_telling_rows || plain_column_name(name).ends_with("id")) &&
         std::ranges::adjacent_find(values) == values.end() &&
         std::ranges::all_of(values, [](float value) { return value == std::trunc(value); });
}

}  // namespace

FeatureColumns::FeatureColumns(ColumnPicker& picker, const ImportOptions& options)
    : listed_(!options.tables.feature_columns.empty()) {
  std::vector<Count> columns =
      picker.take_listed(options.tables.feature_columns, "--feature-columns");
  const bool given_elsewhere = !options.tables.features.empty() || options.random_features > 0;
  const ColumnRole id = id_role("");
  const ColumnRole label = label_role("");
  for (const Count column : picker.untaken()) {
    // Another id or another label would leak the answer.
    const std::string& name = picker.name(column);
    const bool barred = is_row_index(name) || id.is_usual(name) || label.is_usual(name) ||
                        plain_column_name(name) == ":ignore" ||
                        lower_case(name).ends_with(":string");
    (listed_ || given_elsewhere || barred ? unused_ : columns).push_back(column);
  }
  for (const Count column : columns) columns_.add(column, picker.name(column));
}

void FeatureColumns::read(const Batch& batch) {
  std::vector<Count> rows(batch.size());
  std::iota(rows.begin(), rows.end(), 0);
  columns_.read(batch, rows);
}

std::vector<Count> FeatureColumns::finish(const ColumnPicker& picker, Dataset& dataset,
                                          const Notify& notify) {
  std::vector<Count> used;
  std::vector<Count> places;
  for (Count place = 0; place < columns_.size(); ++place) {
    const NumberColumn& column = columns_[place];
    const bool is_used =
        listed_ || (column.is_numeric() && !counts_rows(columns_.values_of(place)));
    (is_used ? used : unused_).push_back(column.index());
    if (is_used) places.push_back(place);
    if (is_used || column.first_formatted().empty()) continue;
    notify(
        fmt::format("warning: {} is not a plain number, so column {} is not used; save it without "
                    "symbols or grouping",
                    column.first_formatted(), quote(picker.name(column.index()))));
  }

  for (const Count column : used) dataset.feature_names.push_back(lower_case(picker.name(column)));
  const auto [width, values] =
      columns_.side_by_side(places, {},
                            listed_ ? "take the column out of --feature-columns"
                                    : "leave the column out with --ignore-columns");
  dataset.features = stored_features(width, values);
  std::ranges::sort(unused_);
  return used;
}

void FeatureColumns::refuse_rival_ids(const ColumnPicker& picker, const std::string& file) const {
  for (Count place = 0; place < columns_.size(); ++place) {
    const std::string& name = picker.name(columns_[place].index());
    if (listed_ || !could_be_ids(columns_.values_of(place), name)) continue;
    throw InputError(
        "{}: the ids may be the unnamed first column or {}; pass --id-column with that name or "
        "with '{}'",
        file, quote(name), row_index_name);
  }
}

}  // namespace halognn
