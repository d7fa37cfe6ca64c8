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

// `entries` has the columns of each row as its sources, and their values as weights. `finish` makes
// a run of them a matrix.
FeatureStream stored_features(Count columns, SpooledGraph entries,
                              const std::function<SparseMatrix(const GraphRun&)>& finish);

// Calls visit(block) with each block in the sparse form.
void for_each_sparse_block(const FeatureStream& features,
                           const std::function<void(SparseMatrix)>& visit);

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

// Standard normal values that depend on the seed and the node's id, and not on its row, so that
// a newer graph gets the same. They are for the `count` nodes from `first` on.
FeatureStream random_features(const NodeData& nodes, GlobalId first, Count count, Count width,
                              std::uint64_t seed, FeatureNames& names);

}  // namespace halognn
