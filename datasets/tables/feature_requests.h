// Which columns the user's flags make features, and of what kind.
#pragma once

#include "datasets/columns/feature_columns.h"

namespace halognn {

// `columns` are features if they are `use`. --categorical and --date-columns say more of some.
std::vector<FeatureRequest> requests_for(const std::vector<Count>& columns, FeatureRequest::Use use,
                                         const ColumnPicker& picker, const TableOptions& options);

// Notes the flags that make a later import read the same columns in the same way. `flag` lists
// them.
void record_columns(const TableFeatures& features, const char* flag, Dataset& dataset);

}  // namespace halognn
