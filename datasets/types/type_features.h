// The features of several types of node, as one matrix.
#pragma once

#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// Each type gets columns of its own. The matrix is sparse, so its size does not grow with the
// types. --random-features serves those that have none.
void set_type_features(Dataset& dataset, std::vector<FeatureStream> by_type,
                       const ImportOptions& options);

}  // namespace halognn
