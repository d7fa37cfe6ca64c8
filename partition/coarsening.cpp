#include "partition/coarsening.h"

#include <cmath>
#include <queue>
#include <unordered_map>

#include "base/random.h"
#include "partition/tallied.h"

namespace halognn {
namespace {

// With fewer to choose from, METIS could not balance the parts.
constexpr double fewest_groups_a_part = 32;
// Below this many groups, merging more would save no time and cost quality.
constexpr Count enough_groups = 1 << 16;
constexpr int most_levels = 8;

struct GroupLink {
  PackedId group;
  PackedId other;
  Count edges;
};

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

// At most `most` for each group that is held here.
std::vector<GroupLink> heaviest_links(const Graph& graph, const Groups& groups, Count most) {
  return tallied<GroupLink>(groups.size(), 8,
                            [&](Count group, Ballot& ballot, std::vector<GroupLink>& own) {
                              auto& links = links_of(graph, groups, group, ballot);
                              const auto end = links.begin() + std::min(most, std::ssize(links));
                              std::ranges::nth_element(links, end, {}, [&](Ballot::Tally link) {
                                return std::pair(-link.votes, scramble(link.label ^ group));
                              });
                              for (const auto [other, edges] : std::span(links.begin(), end))
                                own.push_back({static_cast<PackedId>(group), other, edges});
                            });
}

// Collective. Each group goes to the rank that has the fewest edges so far.
void bring_together(SpreadGraph& graph, const Groups& groups) {
  using RankLoad = std::pair<Count, Count>;
  std::priority_queue<RankLoad, std::vector<RankLoad>, std::greater<>> loads;
  for (Count rank = 0; rank < graph.ranks.size(); ++rank) loads.emplace(0, rank);
  std::vector<int> holders(groups.size());
  for (Count group = 0; group < groups.size(); ++group) {
    const auto [edges, rank] = loads.top();
    loads.pop();
    loads.emplace(edges + groups.bulk_of(group).edges, rank);
    holders[group] = narrow<int>(rank);
  }
  move_rows(graph, [&](GlobalId vertex) { return holders[groups.group_of[vertex]]; });
}

// Collective. Isolated vertices and the leaves of a full hub have no group to join. This joins
// those that would like the same one.
Groups with_siblings_joined(const SpreadGraph& graph, const Groups& groups, Bulk limit) {
  std::vector<PackedId> favourites(groups.size(), max_nodes);
  for (const GroupLink& link : graph.ranks.joined(heaviest_links(graph.held, groups, 1)))
    favourites[link.group] = link.other;
  std::vector<PackedId> labels = groups.group_of;
  std::unordered_map<PackedId, std::pair<PackedId, Bulk>> open;
  for (PackedId group = 0; group < groups.size(); ++group) {
    const Bulk bulk = groups.bulk_of(group);
    if (!(bulk + bulk).is_within(limit)) continue;
    auto& [label, load] = open[favourites[group]];
    if (load.vertices == 0 || !(load + bulk).is_within(limit))
      std::tie(label, load) = std::pair(group, Bulk{});
    load = load + bulk;
    for (const PackedId vertex : groups.members[group]) labels[vertex] = label;
  }
  return Groups::by_label(std::move(labels), groups.offsets);
}

// Each group has the links that it kept, and those that others kept to it.
MetisInput linked_both_ways(const Groups& groups, std::vector<std::vector<GroupLink>> kept) {
  auto both = group_by_row<std::pair<PackedId, Count>>(groups.size(), [&](auto emit) {
    for (const std::vector<GroupLink>& share : kept) {
      for (const auto [group, other, edges] : share) {
        emit(group, {other, edges});
        emit(other, {group, edges});
      }
    }
  });
  kept.clear();
  MetisInput input;
  for (Count group = 0; group < groups.size(); ++group) {
    input.bulks.push_back(groups.bulk_of(group));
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

Groups coarsened(SpreadGraph& graph, const Capacities& capacities, std::uint64_t seed) {
  double smallest_share = 1;
  for (Count part = 0; part < capacities.parts(); ++part)
    smallest_share = std::min(smallest_share, capacities.share(part));
  const auto most_of = [&](Count total) {
    return std::llround(static_cast<double>(total) * smallest_share / fewest_groups_a_part);
  };
  const Bulk limit{most_of(graph.rows()), most_of(graph.size())};
  Groups groups = Groups::singletons(graph.offsets);
  for (int level = 0; level < most_levels; ++level) {
    const Count before = groups.size();
    groups = merged_groups(graph.ranks, graph.held, groups, limit, derive_key(seed, level));
    bring_together(graph, groups);
    if (groups.size() > enough_groups && 2 * groups.size() > before) {
      groups = with_siblings_joined(graph, groups, limit);
      bring_together(graph, groups);
    }
    if (groups.size() <= enough_groups || 10 * groups.size() > 9 * before) break;
  }
  return groups;
}

MetisInput contracted(const SpreadGraph& graph, const Groups& groups, Count takers) {
  std::vector<GroupLink> own =
      heaviest_links(graph.held, groups, divide_up(most_coarse_links, groups.size()));
  std::vector<std::vector<GroupLink>> kept;
  for (Count taker = 0; taker < takers; ++taker) {
    auto gathered = graph.ranks.gather(own, taker);
    if (taker == graph.ranks.rank()) kept = std::move(gathered);
  }
  own = std::vector<GroupLink>();
  MetisInput input;
  graph.ranks.together([&] {
    if (!kept.empty()) input = linked_both_ways(groups, std::move(kept));
  });
  return input;
}

}  // namespace halognn
