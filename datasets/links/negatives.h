// The pairs that held-out links are ranked against.
#pragma once

#include "datasets/raw_dataset.h"

namespace halognn {

// Sets the task's two types of node, from the first link. Refuses links between other types.
void find_linked_types(RawDataset& raw, const std::string& origin);

// With types, the candidates are the nodes of the target type. Without, the graph is bipartite if
// no node is both a source and a target of the `links`, and they are then the nodes that are no
// source.
void find_candidates(Dataset& dataset, const EdgeList& links);

struct NegativeCounts {
  Count valid = 0;
  Count test = 0;
};

// Adds distinct pairs to the dataset's, drawn evenly from those that join a source to a candidate
// and are not `known` in either direction. Refuses a graph that has too few, or none.
void add_negatives(Dataset& dataset, EdgeList known, NegativeCounts wanted, std::uint64_t seed,
                   const std::string& origin);

}  // namespace halognn
