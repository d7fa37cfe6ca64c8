// Node features from any reader: checked, and stored densely or sparsely by their density alone.
#pragma once

#include <cstdint>

#include "datasets/input/npy.h"
#include "datasets/saved_matrix.h"

namespace halognn {

void require_feature_width(Count width, const std::string& origin);

// Whether features are stored as a sparse matrix.
bool is_sparse(Count non_zeros, Count cells);

[[noreturn]] void reject_underflow(const std::string& what);
// The array's rows. It refuses what a float32 cannot hold.
Blocks<std::vector<float>> checked_floats(const NpyArray& array, Count width);

// Each block has whole rows.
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

// The features of both, for the same nodes.
FeatureStream side_by_side(const FeatureStream& left, const FeatureStream& right);

// Standard normal values that depend on the seed and the node's id, and not on its row.
void set_random_features(Dataset& dataset, Count width, std::uint64_t seed);

}  // namespace halognn
