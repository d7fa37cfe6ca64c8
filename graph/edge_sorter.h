// Sorts edges into a graph within the memory budget, in time proportional to their number.
#pragma once

#include <optional>

#include "graph/spooled_graph.h"

namespace halognn {

// Edges that agree in both ends and in type keep their order, and so do all of a node's loops,
// since gcn takes the last. Ranges of destinations that take up to `range_bytes` are sorted at
// once; the default suits the cache and the spare memory.
SpooledGraph sort_edges(const Blocks<EdgeBatch>& edges, Count nodes,
                        std::optional<Count> range_bytes = {});

// The list's memory or disk is used again on the way.
SpooledGraph sort_edges(EdgeList edges, Count nodes);

// Without the edges' data.
SpooledGraph transposed(const SpooledGraph& graph);

}  // namespace halognn
