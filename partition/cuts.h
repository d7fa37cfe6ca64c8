// The edges that go from one part to another. Such a *cut* shares no message with any other, so
// each is a small problem of its own.
#pragma once

#include "graph/csr.h"

namespace halognn {

// A bipartite graph, with a row for each destination and a column for each source. A row stands for
// a partial sum that could be sent, and a column for a copy.
struct Cut {
  PartId there = 0;  // It owns the sources.
  Graph edges;
  Count columns = 0;
};

// It refers to its arguments. Threads may share it.
class CutFinder {
 public:
  CutFinder(const Graph& graph, const std::vector<PartId>& owners, Count parts);

  // The graph must hold the part's rows.
  [[nodiscard]] std::vector<Cut> cuts_into(PartId here) const;

  // Calls visit(vertex, edge, its source's owner) for the edges into a part, in the order that the
  // cuts have.
  template <class Visit>
  void for_each_edge_into(PartId here, Visit visit) const {
    for (const GlobalId vertex : members_[here]) {
      for (const PackedId source : graph_[vertex]) __builtin_prefetch(&owners_[source]);
      for (Count edge = graph_.offsets[vertex]; edge < graph_.offsets[vertex + 1]; ++edge)
        visit(vertex, edge, owners_[graph_.entries[edge]]);
    }
  }

 private:
  const Graph& graph_;
  const std::vector<PartId>& owners_;
  Graph members_;                 // By part.
  std::vector<PackedId> places_;  // Each vertex's among its part's members.
  Count largest_part_ = 0;
};

}  // namespace halognn
