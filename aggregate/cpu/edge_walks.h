// Walks over an edge set, on rows of either precision.
#pragma once

#include "aggregate/aggregation.h"
#include "aggregate/edge_set.h"
#include "aggregate/edge_walks.h"

namespace halognn {

using SlabMessageWalk = MessageWalk<SlabMatrix, std::span<float>>;

// Plain and weighted sums go to `sum_kernel`.
void walk_messages(const EdgeSet& edges, const SlabMessageWalk& walk, AggregationKernel sum_kernel);

}  // namespace halognn
