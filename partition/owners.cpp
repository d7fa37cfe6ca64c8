#include "partition/owners.h"

#include "base/random.h"
#include "graph/ballot.h"
#include "graph/locality_order.h"
#include "partition/coarsening.h"

namespace halognn {
namespace {

constexpr double vertex_imbalance_limit = 1.05;
// METIS cannot bisect its way down to parts smaller than this.
constexpr Count fewest_vertices_a_part = 8;

// For a graph that METIS cannot take: cuts the locality order into runs of the parts' sizes.
std::vector<PartId> consecutive_runs(const Graph& graph, const Capacities& capacities) {
  std::vector<Count> sizes = capacities.limits(graph.rows(), 1);
  // Limits are rounded up, so the last parts give the surplus back.
  Count surplus = std::reduce(sizes.begin(), sizes.end()) - graph.rows();
  for (auto size = sizes.rbegin(); surplus > 0; ++size, --surplus) --*size;
  std::vector<PartId> owners(graph.rows());
  PartId part = 0;
  for (const GlobalId vertex : locality_order(graph)) {
    while (sizes[part] == 0) ++part;
    owners[vertex] = part;
    --sizes[part];
  }
  return owners;
}

// Collective. METIS treats balance as a wish. This moves the most loosely tied vertices out of full
// parts.
void enforce_balance(const SpreadGraph& graph, const Capacities& capacities,
                     std::vector<PartId>& owners) {
  struct Exit {
    Count cut_edges;
    PackedId vertex;
    PackedId target;
  };
  const std::vector<Count> limits = capacities.limits(graph.rows(), vertex_imbalance_limit);
  Loads loads(capacities, owners);
  std::vector<Exit> exits;
  Ballot ballot;
  for (PackedId vertex = 0; vertex < graph.rows(); ++vertex) {
    const PartId owner = owners[vertex];
    const bool is_held =
        graph.degree(vertex) == 0 ? graph.ranks.is_root() : graph.held.degree(vertex) > 0;
    if (!is_held || loads[owner] <= limits[owner]) continue;
    for (const PackedId neighbour : graph.held[vertex]) ballot.vote(owners[neighbour]);
    Count own_links = 0;
    Ballot::Tally best{owner, 0};
    for (const Ballot::Tally links : ballot.close()) {
      if (links.label == owner) own_links = links.votes;
      if (loads[links.label] < limits[links.label] && links.votes > best.votes) best = links;
    }
    exits.push_back({own_links - best.votes, vertex, best.label});
  }
  exits = graph.ranks.joined(std::move(exits));
  std::ranges::sort(exits, {},
                    [](const Exit& exit) { return std::pair(exit.cut_edges, exit.vertex); });
  for (const auto [cut_edges, vertex, wanted] : exits) {
    if (loads[owners[vertex]] <= limits[owners[vertex]]) continue;
    const PartId target =
        loads[wanted] < limits[wanted] ? narrow<PartId>(wanted) : loads.emptiest();
    --loads[std::exchange(owners[vertex], target)];
    ++loads[target];
  }
}

// Collective. The first `takers` ranks get the whole graph, without its loops and repeats.
MetisInput gathered(const SpreadGraph& graph, Count takers) {
  Graph whole;
  for (Count taker = 0; taker < takers; ++taker) {
    Graph rows = moved_rows(graph, graph.held.entries, [&](GlobalId /*vertex*/) { return taker; });
    if (taker == graph.ranks.rank()) whole = std::move(rows);
  }
  MetisInput input;
  graph.ranks.together([&] {
    input.links = group_by_row<PackedId>(whole.rows(), [&](auto emit) {
      whole.for_each([&](GlobalId vertex, PackedId neighbour) {
        if (neighbour != vertex) emit(vertex, neighbour);
      });
    });
    input.links.merge_repeats();
    // A vertex weighs the edges that start or end at it.
    for (GlobalId vertex = 0; vertex < whole.rows(); ++vertex)
      input.bulks.push_back({1, whole.degree(vertex) * (graph.adds_reverses ? 1 : 2)});
  });
  return input;
}

// One row serves all of a hub's edges into a part, so each of them is cheap to cut.
std::vector<Count> weights_by_degree(const Graph& links) {
  constexpr Count lightest_degree = 256;
  std::vector<Count> weights;
  weights.reserve(links.size());
  links.for_each([&](GlobalId vertex, PackedId neighbour) {
    weights.push_back(1 +
                      lightest_degree / std::max(links.degree(vertex), links.degree(neighbour)));
  });
  return weights;
}

// Collective. Each vertex starts in its group's part, and may move to that of most of its
// neighbours.
std::vector<PartId> owners_by_groups(const SpreadGraph& graph, const Capacities& capacities,
                                     const Groups& groups, const std::vector<PartId>& group_owners,
                                     std::uint64_t seed) {
  std::vector<PackedId> labels(graph.rows());
  for (GlobalId vertex = 0; vertex < graph.rows(); ++vertex)
    labels[vertex] = group_owners[groups.group_of[vertex]];

  LabelRules rules{
      .labels = capacities.parts(), .sampled_neighbours = 1024, .settled_at = 1000, .seed = seed};
  const std::vector<Count> most_vertices = capacities.limits(graph.rows(), vertex_imbalance_limit);
  const std::vector<Count> most_edges = capacities.limits(graph.size(), vertex_imbalance_limit);
  for (Count part = 0; part < capacities.parts(); ++part)
    rules.limits.push_back({most_vertices[part], most_edges[part]});
  propagate_labels(graph.ranks, graph.held, Groups::singletons(graph.offsets), rules, labels);
  return {labels.begin(), labels.end()};
}

}  // namespace

std::vector<std::vector<PartId>> choose_metis_owners(SpreadGraph& graph,
                                                     const Capacities& capacities, bool coarsen,
                                                     Count tries, std::uint64_t seed) {
  Communicator& ranks = graph.ranks;
  const bool is_tiny = graph.rows() < fewest_vertices_a_part * capacities.parts();
  std::optional<Groups> groups;
  if (coarsen && !is_tiny && graph.size() > 0) groups = coarsened(graph, capacities, seed);
  std::vector<std::vector<PartId>> choices(is_tiny ? 1 : tries);
  const Count takers = std::min(std::ssize(choices), ranks.size());
  MetisInput input = groups ? contracted(graph, *groups, takers) : gathered(graph, takers);
  ranks.together([&] {
    for (Count at = ranks.rank(); at < std::ssize(choices); at += ranks.size()) {
      // Neither way to weigh the edges is better on all graphs.
      if (!groups && at > 0 && at + 1 == tries) input.link_weights = weights_by_degree(input.links);
      choices[at] = is_tiny || (!groups && input.links.size() == 0)
                        ? consecutive_runs(input.links, capacities)
                        : run_metis(input, capacities, derive_key(seed, at));
    }
  });
  input = {};
  for (Count at = 0; at < std::ssize(choices); ++at) {
    std::vector<PartId>& owners = choices[at];
    owners = ranks.broadcast(std::move(owners), at % ranks.size());
    if (groups) owners = owners_by_groups(graph, capacities, *groups, owners, derive_key(seed, at));
    enforce_balance(graph, capacities, owners);
  }
  return choices;
}

}  // namespace halognn
