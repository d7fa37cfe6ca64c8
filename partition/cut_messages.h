// The rows that could be sent to serve cut edges, and a least set of them that serves all.
#pragma once

#include "base/spool.h"
#include "partition/assignment.h"

namespace halognn {

// The edges that it serves live at `home` if it is sent, and otherwise at `other`.
struct Message {
  PartId home;
  PartId other;
  std::uint32_t size;
};

// Each cut edge belongs to two messages: a copy of its source, and a partial sum for its
// destination.
struct CutMessages {
  Spool<Message> messages;
  Spool<Count> edges;  // Message after message, as positions in the graph.
  std::vector<bool> sent;

  // Calls visit(index, message, its edges) for each.
  template <class Visit>
  void for_each(Visit visit) const {
    Count index = 0;
    Count first = 0;
    messages.blocks()([&](const std::vector<Message>& block) {
      Count size = 0;
      for (const Message message : block) size += message.size;
      const std::vector<Count> served = edges.read(first, size);
      first += size;
      std::span<const Count> rest = served;
      for (const Message message : block) {
        visit(index++, message, rest.first(message.size));
        rest = rest.subspan(message.size);
      }
    });
  }
};

// Sets every edge's home, given the owners.
CutMessages cover_cut_edges(const Graph& graph, Assignment& assignment);

}  // namespace halognn
