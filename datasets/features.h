// Node features from any reader: checked, and stored densely or sparsely by their density alone.
#pragma once

#include <cstdint>

#include "datasets/input/npy.h"
#include "datasets/saved_matrix.h"

namespace halognn {

void require_feature_width(Count width, const std::string& origin);

// The values must be finite.
Features stored_features(DenseMatrix dense);

// These set the number of nodes too.
NodeData nodes_with_features(const NpyArray& array);
NodeData nodes_with_features(const SavedMatrix& matrix);

// Standard normal values that depend on the seed and the node's id, and not on its row.
void set_random_features(Dataset& dataset, Count width, std::uint64_t seed);

}  // namespace halognn
