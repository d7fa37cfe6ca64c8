// How values come from the owners of some nodes, such as the targets of a rank's pairs.
#pragma once

#include "comm/halo/restricted_plan.h"

namespace halognn {

// Collective. Peer p gets row p. Row p of the result is what p sent here.
template <class T>
BasicCsr<T> swap_lists(Communicator& ranks, BasicCsr<T> sent) {
  std::vector<Count> each(ranks.size() + 1);
  std::iota(each.begin(), each.end(), 0);
  std::vector<Count> sizes(ranks.size());
  for (Count peer = 0; peer < ranks.size(); ++peer) sizes[peer] = sent.degree(peer);
  BasicCsr<T> received;
  for (const Count size : ranks.swap_rows(std::move(sizes), each, each))
    received.offsets.push_back(received.size() + size);
  received.entries = ranks.swap_rows(std::move(sent.entries), sent.offsets, received.offsets);
  return received;
}

struct TargetRoute {
  Replicas foreign;  // The distinct targets that other ranks own.
  // Each target's vertex, or the complement of its number among the foreign ones.
  std::vector<LocalId> places;
};

// All three are collective. This rank has `owned` vertices.
TargetRoute route_to(Communicator& ranks, std::span<const NodePlace> targets, Count owned);

// Each target's entry among its owner's values.
template <class Value>
std::vector<Value> values_at_targets(Communicator& ranks, const TargetRoute& route,
                                     const std::vector<Value>& owned) {
  const std::vector<Value> foreign = from_owners(ranks, route.foreign, owned);
  std::vector<Value> values;
  values.reserve(route.places.size());
  for (const LocalId place : route.places)
    values.push_back(place < 0 ? foreign[~place] : owned[place]);
  return values;
}

// The ids of the foreign targets. `id_of` gives that of a vertex of this rank.
TextColumn foreign_ids(Communicator& ranks, const TargetRoute& route,
                       const std::function<std::string(LocalId)>& id_of);

}  // namespace halognn
