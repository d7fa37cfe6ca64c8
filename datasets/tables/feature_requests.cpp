#include "datasets/tables/feature_requests.h"

#include "base/error.h"

namespace halognn {

std::vector<FeatureRequest> requests_for(const std::vector<Count>& columns, FeatureRequest::Use use,
                                         const ColumnPicker& picker, const TableOptions& options) {
  const std::set<Count> categorical = picker.matching(options.categorical_columns);
  const std::set<Count> dates = picker.matching(options.date_columns);
  std::vector<FeatureRequest> requests;
  for (const Count column : columns) {
    if (categorical.contains(column) && dates.contains(column)) {
      throw InputError("column {} is in both --categorical and --date-columns; give it one use",
                       quote(picker.name(column)));
    }
    requests.push_back({column, picker.name(column),
                        categorical.contains(column) ? FeatureRequest::Use::categories
                        : dates.contains(column)     ? FeatureRequest::Use::dates
                                                     : use});
  }
  return requests;
}

void record_columns(const TableFeatures& features, const char* flag, Dataset& dataset) {
  FlagValues& flags = flags_of(dataset);
  for (const auto& [kind, columns] : features.columns_by_flag)
    std::ranges::copy(columns, std::back_inserter(flags[kind.empty() ? flag : kind]));
  std::vector<std::string>& habits = flags[habits_key];
  std::ranges::sort(habits);
  habits.erase(std::unique(habits.begin(), habits.end()), habits.end());
}

}  // namespace halognn
