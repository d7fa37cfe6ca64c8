// Brings each edge to the rank that has its home, within the memory budget.
#pragma once

#include "base/memory/spool.h"
#include "partition/assignment.h"
#include "partition/spread_graph.h"

namespace halognn {

// The edges that are at home in one part.
struct PartEdges {
  std::vector<PackedId> destinations;  // They are in no set order.
  Graph sources;                       // A row for each of those, in the graph's order.
};

class DealtEdges {
 public:
  // Collective.
  DealtEdges(const SpreadGraph& graph, const Assignment& assignment);

  // The part must be this rank's.
  [[nodiscard]] PartEdges of_part(Count part) const;

 private:
  struct Spools {
    Spool<PackedId> destinations;
    Spool<Count> ends;
    Spool<PackedId> sources;
  };

  std::vector<Spools> parts_;
};

}  // namespace halognn
