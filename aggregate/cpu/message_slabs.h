// The vector kernel of a message walk, for every operator and reducer.
#pragma once

#include "aggregate/cpu/edge_walks.h"

namespace halognn {

using HostOrder = EdgeOrder<const LocalId*, const Count*>;

inline HostOrder order_of(const EdgeSet& edges, bool by_source) {
  return {edges.in_order(by_source).entries.data(), edges.outgoing_edges.data(), edges.first_edge,
          by_source};
}

// Walks rows [first, end) in one slab. A factor's gradient needs the slabs in order.
void walk_message_slab(const EdgeSet& edges, const SlabMessageWalk& walk, Count slab, Count first,
                       Count end);

}  // namespace halognn
