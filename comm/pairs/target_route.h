// How values come from the owners of some nodes, such as the targets of a rank's pairs.
#pragma once

#include "comm/halo/peer_values.h"

namespace halognn {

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
