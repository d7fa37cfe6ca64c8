// A route that reaches only some vertices, and sends only the rows that they need.
#pragma once

#include "comm/halo/compact_plan.h"
#include "comm/mpi/communicator.h"

namespace halognn {

using VertexValues = std::vector<double>;  // There is one for each. As a flag, zero means no.

// Collective. Peer p gets row p. Row p of the result is what p sent here.
template <class T>
BasicCsr<T> swap_lists(Communicator& ranks, BasicCsr<T> sent) {
  std::vector<Count> sizes(ranks.size());
  for (Count peer = 0; peer < ranks.size(); ++peer) sizes[peer] = sent.degree(peer);
  ranks.swap_sizes(sizes);
  BasicCsr<T> received;
  for (const Count size : sizes) received.offsets.push_back(received.size() + size);
  received.entries = ranks.swap_rows(std::move(sent.entries), sent.offsets, received.offsets);
  return received;
}

// Collective. Gives each replica held here its owner's value.
template <class Value>
std::vector<Value> from_owners(Communicator& ranks, const Replicas& replicas,
                               const std::vector<Value>& owned) {
  return ranks.swap_rows(picked(std::span(owned), replicas.lent.entries), replicas.lent.offsets,
                         replicas.held_offsets);
}

// Collective. Returns a value for each entry of `replicas.lent`.
inline VertexValues to_owners(Communicator& ranks, const Replicas& replicas, VertexValues held) {
  return ranks.swap_rows(std::move(held), replicas.held_offsets, replicas.lent.offsets);
}

// Collective. The other destinations keep their rows, which sum to zero.
RoutePlan restricted(Communicator& ranks, const RoutePlan& all, const VertexValues& wanted);

}  // namespace halognn
