// The vector kernel of a message walk, for every operator and reducer.
#pragma once

#include "aggregate/cpu/edge_walks.h"

namespace halognn {

// Walks rows [first, end) in one slab. A factor's gradient needs the slabs in order.
void walk_message_slab(const EdgeSet& edges, const SlabMessageWalk& walk, Count slab, Count first,
                       Count end);

}  // namespace halognn
