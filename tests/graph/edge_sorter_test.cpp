#include "graph/edge_sorter.h"

#include "base/memory/budget.h"
#include "base/random.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"

namespace halognn {
namespace {

TEST(EdgeSorter, MatchesAStableSortInRangesOfAnySize) {
  constexpr Count nodes = 3000;
  Random random(1);
  std::vector<std::tuple<GlobalId, GlobalId, std::int32_t, float>> arcs;
  EdgeList plain;
  EdgeList rich;
  for (Count edge = 0; edge < 40'000; ++edge) {
    // A third end at one hub, which is larger than a small range.
    const auto [to, from, type, weight] =
        arcs.emplace_back(edge % 3 == 0 ? 1500 : random.below(edge % 50 == 1 ? 20 : nodes - 9),
                          random.below(20), random.below(2), edge);
    plain.add(from, to);
    rich.add(from, to);
    rich.data.append({{weight}, {type}, {2, {weight, -weight}}});
  }
  // A node's loops keep their order, whatever their types.
  std::ranges::stable_sort(arcs, {}, [](const auto& arc) {
    const auto [to, from, type, weight] = arc;
    return std::tuple(to, from, to == from ? 0 : type);
  });
  std::vector<Edge> edges;
  EdgeData data;
  for (const auto& [to, from, type, weight] : arcs) {
    edges.emplace_back(from, to);
    data.append({{weight}, {type}, {2, {weight, -weight}}}, 0);
  }
  for (const Count range_bytes : {5000, 100'000, 1 << 30}) {
    EXPECT_EQ(whole(sort_edges(plain.batches(), nodes, range_bytes)), graph_of(nodes, edges));
    const GraphRun sorted = sort_edges(rich.batches(), nodes, range_bytes).read(0, nodes);
    EXPECT_EQ(sorted.rows, graph_of(nodes, edges));
    EXPECT_EQ(sorted.data, data);
  }
}

}  // namespace
}  // namespace halognn
