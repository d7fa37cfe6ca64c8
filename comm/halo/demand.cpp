#include "comm/halo/demand.h"

#include <numeric>

namespace halognn {

void VertexDemand::set_goal(Goal goal, std::vector<LocalId> own, Count owned) {
  owned_ = owned;
  sets_[{goal, 0}] = std::move(own);
}

void VertexDemand::spread(Communicator& ranks, const RoutePlan& edges, const Vertices& set) {
  if (sets_.contains(set)) return;
  const Vertices nearer{set.goal, set.hops - 1};
  VertexValues needed = flags(nearer);
  const RoutePlan plan = restricted(ranks, edges, needed);
  const auto mark = [&](std::span<const LocalId> sources) {
    for (const LocalId source : sources) needed[source] = 1;
  };
  for (const LocalId vertex : sets_.at(nearer)) mark((*plan.owned_to_owned)[vertex]);
  mark(plan.owned_to_partial->entries);
  mark(plan.copies.lent.entries);
  std::vector<LocalId>& vertices = sets_[set];
  for (LocalId vertex = 0; vertex < owned_; ++vertex) {
    if (needed[vertex] != 0) vertices.push_back(vertex);
  }
}

std::vector<LocalId> VertexDemand::members(const Vertices& set) const {
  if (const std::vector<LocalId>* some = list(set)) return *some;
  std::vector<LocalId> all(owned_);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

VertexValues VertexDemand::flags(const Vertices& set) const {
  VertexValues flags(owned_);
  for (const LocalId vertex : sets_.at(set)) flags[vertex] = 1;
  return flags;
}

VertexValues VertexDemand::flags(const Vertices& set, const std::vector<LocalId>& some) const {
  VertexValues flags(some.size());
  std::ranges::transform(some, flags.begin(), [&all = sets_.at(set)](LocalId vertex) {
    return std::ranges::binary_search(all, vertex);
  });
  return flags;
}

std::vector<std::int64_t> VertexDemand::places(const std::vector<LocalId>& some,
                                               const Vertices& set) const {
  std::vector<std::int64_t> found(some.begin(), some.end());
  if (const std::vector<LocalId>* all = list(set)) {
    auto next = all->begin();
    for (std::int64_t& place : found) {
      next = std::find(next, all->end(), place);
      place = next - all->begin();
    }
  }
  return found;
}

}  // namespace halognn
