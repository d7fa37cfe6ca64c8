// Node features from any reader: checked, and stored densely or sparsely by their density alone.
#pragma once

#include <cstdint>

#include "datasets/input/npy.h"
#include "datasets/saved_matrix.h"

namespace halognn {

void require_feature_width(Count width, const std::string& origin);

// Each block has whole rows. The values must be finite.
FeatureStream stored_features(Count columns, const Blocks<std::vector<float>>& values);
FeatureStream stored_features(Count columns, Spool<float> values);

// Features, and the number of nodes that they describe.
struct DescribedNodes {
  Count nodes;
  FeatureStream features;

  // The dataset gets that many nodes, about which nothing else is known.
  void start(Dataset& dataset) && {
    dataset.nodes = NodeData::blank(nodes);
    dataset.features = std::move(features);
  }
};

DescribedNodes features_in(const NpyArray& array);
DescribedNodes features_in(const SavedMatrix& matrix);

// Standard normal values that depend on the seed and the node's id, and not on its row.
void set_random_features(Dataset& dataset, Count width, std::uint64_t seed);

}  // namespace halognn
