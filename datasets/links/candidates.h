// The nodes that may be the targets of links. Only they serve as negatives and as recommendations.
#pragma once

#include "datasets/raw_dataset.h"

namespace halognn {

// Sets the task's two types of node, from the first link. Refuses links between other types.
void find_linked_types(RawDataset& raw, const std::string& origin);

// With types, the candidates are the nodes of the target type. Without, the graph is bipartite if
// no node is both a source and a target of the `links`, and they are then the nodes that are no
// source, which includes any without a link. In any other graph, all nodes are candidates.
void find_candidates(Dataset& dataset, const EdgeList& links);

}  // namespace halognn
