// Passes over the distinct pairs that some edges join, whatever their direction, within the memory
// budget.
#pragma once

#include "graph/spooled_graph.h"

namespace halognn {

// Sorting such edges brings together all that join one pair.
constexpr Ends in_pair_order(Ends ends) {
  return ends.source < ends.destination ? ends.reversed() : ends;
}

// The edges [first, end) of a run, which all join one pair.
struct PairEdges {
  Ends ends;
  const EdgeData& data;
  Count first;
  Count end;
};

// The graph was sorted from edges in pair order.
void for_each_pair(const SpooledGraph& graph, const std::function<void(const PairEdges&)>& visit);

// The key that `place` others precede in ascending order, or the largest number if there is none.
std::uint64_t key_at_place(const Spool<std::uint64_t>& keys, Count place);

}  // namespace halognn
