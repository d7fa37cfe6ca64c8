// Passes values on the host between the owners of vertices and the ranks that hold replicas.
#pragma once

#include "comm/mpi/communicator.h"
#include "graph/shard.h"

namespace halognn {

using VertexValues = std::vector<double>;  // One for each vertex. As a flag, zero means no.

template <class Value>
std::vector<Value> picked(std::span<const Value> values, const std::vector<LocalId>& places) {
  std::vector<Value> some(places.size());
  std::ranges::transform(places, some.begin(), [&](LocalId place) { return values[place]; });
  return some;
}

// Collective. Peer p gets row p. Row p of the result is what p sent here.
template <class T>
BasicCsr<T> swap_lists(Communicator& ranks, BasicCsr<T> sent) {
  BasicCsr<T> received{ranks.swap_offsets(sent.offsets)};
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

}  // namespace halognn
