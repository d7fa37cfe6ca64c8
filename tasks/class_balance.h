// How often each class occurs in a split, and how much it weighs in the loss.
#pragma once

#include <vector>

#include "comm/mpi/communicator.h"
#include "graph/node_data.h"

namespace halognn {

// With neither of its parts, the classes weigh alike.
struct ClassWeights {
  bool balanced = false;      // The weights follow from the whole graph's training counts.
  std::vector<float> listed;  // Or there is one for each class.
};

// For each class, how many of a split's nodes have it and how many are known to lack it.
struct ClassBalance {
  std::vector<Count> with;
  std::vector<Count> without;
};

// Both are collective.
ClassBalance balance_of(Communicator& ranks, const NodeData& nodes, Split split, Count classes);
// `balanced` gives the weight of a class that some training nodes have and some lack.
std::vector<float> resolve_weights(Communicator& ranks, const NodeData& nodes, Count classes,
                                   const ClassWeights& weights,
                                   double (*balanced)(Count with, Count without, Count occurring));

}  // namespace halognn
