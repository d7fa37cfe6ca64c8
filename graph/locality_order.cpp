// Size-limited label propagation, run on the vertices and then on the communities it found.
#include "graph/locality_order.h"

#include "graph/label_propagation.h"

namespace halognn {

std::vector<PackedId> locality_order(const Graph& graph) {
  // At 256 bytes a slab row, a community fits a core's L2 cache and a region fits a shared L3.
  const Bulk community_limit{4096, graph.size()};
  const Bulk region_limit{65536, graph.size()};
  Communicator alone;
  const Groups communities =
      merged_groups(alone, graph, Groups::singletons(graph.offsets), community_limit, 0);
  const Groups regions = merged_groups(alone, graph, communities, region_limit, 0);
  std::vector<PackedId> order;
  order.reserve(graph.rows());
  for (const PackedId vertex : regions.members.entries) {
    const auto members = communities.members[communities.group_of[vertex]];
    if (vertex != members.front()) continue;
    const auto first = order.insert(order.end(), members.begin(), members.end());
    // Within a community the most read rows come first, where they share pages and stay cached.
    std::ranges::sort(first, order.end(), {},
                      [&](PackedId member) { return std::pair(-graph.degree(member), member); });
  }
  return order;
}

}  // namespace halognn
