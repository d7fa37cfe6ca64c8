// Brings the edges' data and the pairs to the ranks that have their parts, within the memory
// budget.
#pragma once

#include "base/memory/spool.h"
#include "partition/assignment.h"
#include "partition/spread_graph.h"

namespace halognn {

// For each part, a spool for each array.
using DealtArrays = std::vector<std::vector<Spool<std::byte>>>;

class DealtEdgeData {
 public:
  // Collective.
  DealtEdgeData(const DatasetFile& dataset, const SpreadGraph& graph, const Assignment& assignment);

  // That of the edges at home in one of this rank's parts, in the graph's order.
  [[nodiscard]] EdgeData take(Count part);

 private:
  Count columns_;
  DealtArrays arrays_;
};

// A pair goes to the part that owns its source.
class DealtPairs {
 public:
  // Collective. Row p of `owned` lists part p's vertices, in its order.
  DealtPairs(Communicator& ranks, const DatasetFile& dataset, const Graph& owned);

  [[nodiscard]] Pairs take(Count part);

 private:
  ListedPairs none_;  // It has the widths.
  std::vector<NodePlace> places_;
  DealtArrays arrays_;
};

// Where each vertex lives, given such lists.
std::vector<NodePlace> places_of_vertices(const Graph& owned);

// `numbers` are the pairs' places among all.
Pairs placed_pairs(ListedPairs listed, const std::vector<GlobalId>& numbers,
                   const std::vector<NodePlace>& places);

}  // namespace halognn
