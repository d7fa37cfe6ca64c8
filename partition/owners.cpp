#include "partition/owners.h"

#include <map>

#include "graph/direction.h"
#include "graph/locality_order.h"
#include "partition/coarsening.h"

namespace halognn {
namespace {

constexpr double vertex_imbalance_limit = 1.05;
// METIS cannot bisect its way down to parts smaller than this.
constexpr Count fewest_vertices_a_part = 8;

// Without loops. With `reverses`, each edge is there in both directions.
Graph loopless(const Graph& graph, bool reverses) {
  return group_by_row<PackedId>(graph.rows(), [&](auto emit) {
    graph.for_each([&](GlobalId destination, PackedId source) {
      if (source == destination) return;
      emit(destination, source);
      if (reverses) emit(source, static_cast<PackedId>(destination));
    });
  });
}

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

// METIS treats balance as a wish. This moves the most loosely tied vertices out of full parts.
void enforce_balance(const Graph& simple, const Capacities& capacities,
                     std::vector<PartId>& owners) {
  const std::vector<Count> limits = capacities.limits(simple.rows(), vertex_imbalance_limit);
  Loads loads(capacities, owners);
  const auto best_move = [&](GlobalId vertex) {  // The edges that it cuts, and the new owner.
    std::map<PartId, Count> links;
    for (const PackedId neighbour : simple[vertex]) ++links[owners[neighbour]];
    PartId target = loads.emptiest();
    Count target_links = 0;
    for (const auto& [part, count] : links) {
      if (loads[part] < limits[part] && count > target_links)
        std::tie(target, target_links) = std::pair(part, count);
    }
    return std::pair(links[owners[vertex]] - target_links, target);
  };

  std::vector<std::pair<Count, GlobalId>> candidates;
  for (GlobalId vertex = 0; vertex < simple.rows(); ++vertex) {
    if (loads[owners[vertex]] > limits[owners[vertex]])
      candidates.emplace_back(best_move(vertex).first, vertex);
  }
  std::sort(candidates.begin(), candidates.end());
  for (const auto& [cost, vertex] : candidates) {
    if (loads[owners[vertex]] <= limits[owners[vertex]]) continue;
    const PartId target = best_move(vertex).second;
    --loads[std::exchange(owners[vertex], target)];
    ++loads[target];
  }
}

std::vector<PartId> direct_owners(const Graph& graph, const Capacities& capacities,
                                  std::uint64_t seed) {
  MetisInput input{loopless(graph, !is_symmetric(graph))};
  input.links.merge_repeats();
  if (input.links.size() == 0 || graph.rows() < fewest_vertices_a_part * capacities.parts())
    return consecutive_runs(graph, capacities);
  for (const Count degree : total_degrees(graph)) input.bulks.push_back({1, degree});
  std::vector<PartId> owners = run_metis(input, capacities, seed);
  enforce_balance(input.links, capacities, owners);
  return owners;
}

// `graph` has each edge in both directions.
std::vector<PartId> owners_by_groups(const Graph& graph, const Capacities& capacities,
                                     std::uint64_t seed) {
  const CoarseGraph coarse = coarsened(graph, capacities, seed);
  if (coarse.input.links.rows() < fewest_vertices_a_part * capacities.parts() || graph.size() == 0)
    return consecutive_runs(graph, capacities);
  const std::vector<PartId> group_owners = run_metis(coarse.input, capacities, seed);
  std::vector<PackedId> labels(graph.rows());
  for (GlobalId vertex = 0; vertex < graph.rows(); ++vertex)
    labels[vertex] = group_owners[coarse.group_of[vertex]];

  LabelRules rules{
      .labels = capacities.parts(), .sampled_neighbours = 1024, .settled_at = 1000, .seed = seed};
  const std::vector<Count> most_vertices = capacities.limits(graph.rows(), vertex_imbalance_limit);
  const std::vector<Count> most_edges = capacities.limits(graph.size(), vertex_imbalance_limit);
  for (Count part = 0; part < capacities.parts(); ++part)
    rules.limits.push_back({most_vertices[part], most_edges[part]});
  propagate_labels(graph, Groups::singletons(graph.rows()), rules, labels);
  std::vector<PartId> owners(labels.begin(), labels.end());
  enforce_balance(graph, capacities, owners);
  return owners;
}

}  // namespace

std::vector<PartId> choose_metis_owners(const Graph& graph, const Capacities& capacities,
                                        bool coarsen, std::uint64_t seed) {
  if (!coarsen) return direct_owners(graph, capacities, seed);
  if (is_symmetric(graph)) return owners_by_groups(graph, capacities, seed);
  return owners_by_groups(loopless(graph, true), capacities, seed);
}

}  // namespace halognn
