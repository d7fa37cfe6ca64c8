#include "partition/dealt_edges.h"

namespace halognn {

DealtEdges::DealtEdges(const SpreadGraph& graph, const Assignment& assignment)
    : parts_(assignment.parts) {
  const Graph& held = graph.held;
  std::vector<std::vector<PackedId>> by_home(assignment.parts);
  std::vector<PartId> homes;
  const auto send_row = [&](PackedId vertex, const auto& send) {
    for (Count edge = held.offsets[vertex]; edge < held.offsets[vertex + Count{1}]; ++edge) {
      const PartId home = assignment.edge_homes[edge];
      if (by_home[home].empty()) homes.push_back(home);
      by_home[home].push_back(held.entries[edge]);
    }
    for (const PartId home : homes) {
      send(rank_of_part(graph.ranks, home), {vertex, home}, by_home[home]);
      by_home[home].clear();
    }
    homes.clear();
  };
  deal_rows<PackedId>(graph, send_row, [&](Label label, std::span<const PackedId> sources) {
    Spools& part = parts_[label.part];
    part.destinations.push_back(label.row);
    part.sources.append(sources);
    part.ends.push_back(part.sources.size());
  });
}

PartEdges DealtEdges::of_part(Count part) const {
  const Spools& own = parts_[part];
  PartEdges edges{own.destinations.read_all(), {own.ends.read_all(), own.sources.read_all()}};
  edges.sources.offsets.insert(edges.sources.offsets.begin(), 0);
  return edges;
}

}  // namespace halognn
