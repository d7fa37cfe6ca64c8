// A route that reaches only some vertices, and sends only the rows that they need.
#pragma once

#include "comm/halo/compact_plan.h"
#include "comm/mpi/communicator.h"

namespace halognn {

using VertexValues = std::vector<double>;  // There is one for each. As a flag, zero means no.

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
