// The two matrices of a dataset, features and edges, from NumPy arrays in dense or CSR form.
#pragma once

#include <optional>
#include <string>

#include "base/notify.h"
#include "datasets/array_set.h"
#include "graph/node_data.h"

namespace halognn {

// How many nodes there are, and which array says so.
struct NodeCount {
  Count nodes = 0;
  std::string witness;
};

struct CountedFeatures {
  Features features;
  NodeCount count;
};

std::optional<CountedFeatures> take_features(ArraySet& arrays);

// Without a `count`, the largest id decides the number of nodes.
Graph take_graph(ArraySet& arrays, const std::optional<NodeCount>& count, const Notify& notify);

}  // namespace halognn
