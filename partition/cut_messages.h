// The rows that could be sent to serve cut edges, and a least set of them that serves all.
#pragma once

#include "base/memory/spool.h"
#include "partition/assignment.h"

namespace halognn {

// The edges that it serves live at `home` if it is sent, and otherwise at `other`.
struct CutMessage {
  PartId home;
  PartId other;
  std::uint32_t size;
};

// Each cut edge belongs to two messages: a copy of its source, and a partial sum for its
// destination.
struct CutMessages {
  Spool<CutMessage> messages;
  Spool<Count> edges;  // Message after message, as positions in the graph.
  std::vector<bool> sent;

  // Calls visit(index, message, its edges) for each.
  template <class Visit>
  void for_each(Visit visit) const {
    Count first = 0;
    std::vector<Count> window;
    std::span<const Count> rest;
    messages.for_each([&](Count index, CutMessage message) {
      if (rest.size() < message.size)
        rest = window =
            edges.read(first, std::min(edges.size() - first, message.size + block_values));
      visit(index, message, rest.first(message.size));
      rest = rest.subspan(message.size);
      first += message.size;
    });
  }
};

// Sets every edge's home, given the owners.
CutMessages cover_cut_edges(const Graph& graph, Assignment& assignment);

}  // namespace halognn
