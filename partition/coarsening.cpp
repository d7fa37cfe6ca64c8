#include "partition/coarsening.h"

#include <cmath>
#include <unordered_map>

#include "base/random.h"
#include "graph/ballot.h"

namespace halognn {
namespace {

// With fewer to choose from, METIS could not balance the parts.
constexpr double fewest_groups_a_part = 32;
// Below this many groups, merging more would save no time and cost quality.
constexpr Count enough_groups = 1 << 16;
constexpr int most_levels = 8;

// The other groups that a group's edges lead to, with the number of edges to each.
std::vector<Ballot::Tally>& links_of(const Graph& graph, const Groups& groups, Count group,
                                     Ballot& ballot) {
  for (const PackedId vertex : groups.members[group]) {
    for (const PackedId neighbour : graph[vertex]) __builtin_prefetch(&groups.group_of[neighbour]);
    for (const PackedId neighbour : graph[vertex]) {
      if (groups.group_of[neighbour] != group) ballot.vote(groups.group_of[neighbour]);
    }
  }
  return ballot.close();
}

// Isolated vertices and the leaves of a full hub have no group to join. This joins those that
// would like the same one.
Groups with_siblings_joined(const Graph& graph, const Groups& groups, Bulk limit) {
  std::vector<PackedId> labels = groups.group_of;
  std::unordered_map<Count, std::pair<PackedId, Bulk>> open;
  Ballot ballot;
  for (PackedId group = 0; group < groups.size(); ++group) {
    const Bulk bulk = groups.bulk_of(group, graph);
    if (!(bulk + bulk).is_within(limit)) continue;
    const auto& links = links_of(graph, groups, group, ballot);
    const Count favourite =
        links.empty() ? Count{-1} : std::ranges::max(links, {}, &Ballot::Tally::votes).label;
    auto& [label, load] = open[favourite];
    if (load.vertices == 0 || !(load + bulk).is_within(limit))
      std::tie(label, load) = std::pair(group, Bulk{});
    load = load + bulk;
    for (const PackedId vertex : groups.members[group]) labels[vertex] = label;
  }
  return Groups::by_label(std::move(labels));
}

// Each group keeps its heaviest links, and gets back those that others keep to it.
MetisInput contracted(const Graph& graph, const Groups& groups) {
  const Count most = divide_up(most_coarse_links, groups.size());
  MetisInput input{.bulks = std::vector<Bulk>(groups.size())};
  std::vector<std::vector<Ballot::Tally>> kept(groups.size());
#pragma omp parallel
  {
    Ballot ballot;
#pragma omp for schedule(dynamic, 8)
    for (Count group = 0; group < groups.size(); ++group) {
      input.bulks[group] = groups.bulk_of(group, graph);
      auto& links = links_of(graph, groups, group, ballot);
      const auto end = links.begin() + std::min(most, std::ssize(links));
      std::ranges::nth_element(links, end, {}, [&](Ballot::Tally link) {
        return std::pair(-link.votes, scramble(link.label ^ group));
      });
      kept[group].assign(links.begin(), end);
    }
  }
  auto both = group_by_row<std::pair<PackedId, Count>>(groups.size(), [&](auto emit) {
    for (PackedId group = 0; group < groups.size(); ++group) {
      for (const auto [other, edges] : kept[group]) {
        emit(group, {other, edges});
        emit(other, {group, edges});
      }
    }
  });
  for (Count group = 0; group < groups.size(); ++group) {
    const auto row = std::span(both.entries).subspan(both.offsets[group], both.degree(group));
    std::ranges::sort(row);
    for (const auto& [other, edges] : std::span(row.begin(), std::unique(row.begin(), row.end()))) {
      input.links.entries.push_back(other);
      input.link_weights.push_back(edges);
    }
    input.links.end_row();
  }
  return input;
}

}  // namespace

CoarseGraph coarsened(const Graph& graph, const Capacities& capacities, std::uint64_t seed) {
  double smallest_share = 1;
  for (Count part = 0; part < capacities.parts(); ++part)
    smallest_share = std::min(smallest_share, capacities.share(part));
  const auto most_of = [&](Count total) {
    return std::llround(static_cast<double>(total) * smallest_share / fewest_groups_a_part);
  };
  const Bulk limit{most_of(graph.rows()), most_of(graph.size())};
  Groups groups = Groups::singletons(graph.rows());
  for (int level = 0; level < most_levels; ++level) {
    const Count before = groups.size();
    groups = merged_groups(graph, groups, limit, derive_key(seed, level));
    if (groups.size() > enough_groups && 2 * groups.size() > before)
      groups = with_siblings_joined(graph, groups, limit);
    if (groups.size() <= enough_groups || 10 * groups.size() > 9 * before) break;
  }
  MetisInput input = contracted(graph, groups);
  return {std::move(groups.group_of), std::move(input)};
}

}  // namespace halognn
