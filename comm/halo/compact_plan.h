// The edges of one type touch few of a shard's vertices. Their plan leaves the others out, so that
// time and memory follow the edges, and not types times vertices.
#pragma once

#include "comm/halo/route_plan.h"

namespace halognn {

// The owned vertices that the plan reads or writes, in order, or none if it should keep them all.
// Unused ones fill the list up to a half, a quarter, ... of all, so that types can share matrices.
std::vector<LocalId> vertices_to_keep(const RoutePlan& plan);

template <class Value>
std::vector<Value> picked(std::span<const Value> values, const std::vector<LocalId>& places) {
  std::vector<Value> some(places.size());
  std::ranges::transform(places, some.begin(), [&](LocalId place) { return values[place]; });
  return some;
}

// The same plan, in which owned vertex i is the former vertices[i].
RoutePlan compacted(const RoutePlan& plan, const std::vector<LocalId>& vertices);

}  // namespace halognn
