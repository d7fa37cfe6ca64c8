#include "graph/direction.h"

namespace halognn {

Graph undirected(const Graph& graph) {
  const Graph reversed = transposed(graph, graph.rows());
  Graph both;
  both.entries.reserve(2 * graph.size());
  for (GlobalId vertex = 0; vertex < graph.rows(); ++vertex) {
    const auto in = graph[vertex];
    const auto out = reversed[vertex];
    std::set_union(in.begin(), in.end(), out.begin(), out.end(), std::back_inserter(both.entries));
    both.entries.erase(std::unique(both.entries.begin() + both.size(), both.entries.end()),
                       both.entries.end());
    both.end_row();
  }
  return both;
}

Count count_one_way_edges(const Graph& graph) {
  constexpr Count lookahead = 16;  // Each edge has two cache misses, one after the other.
  // Destinations ascend, so the search in each source's row only ever moves forward.
  std::vector<std::span<const GlobalId>> unseen(graph.rows());
  for (Count row = 0; row < graph.rows(); ++row) unseen[row] = graph[row];
  const auto source_after = [&](Count edge) {
    return graph.entries[std::min(edge, graph.size() - 1)];
  };
  Count one_way = 0;
  Count edge = 0;
  graph.for_each([&](GlobalId destination, GlobalId source) {
    __builtin_prefetch(&unseen[source_after(++edge + 2 * lookahead)]);
    __builtin_prefetch(unseen[source_after(edge + lookahead)].data());
    std::span<const GlobalId>& rest = unseen[source];
    while (!rest.empty() && rest.front() < destination) rest = rest.subspan(1);
    if (rest.empty() || rest.front() != destination) ++one_way;
  });
  return one_way;
}

Count count_repeated_edges(const Graph& graph, std::span<const std::int32_t> types) {
  Count repeats = 0;
  for (GlobalId vertex = 0; vertex < graph.rows(); ++vertex) {
    for (Count at = graph.offsets[vertex] + 1; at < graph.offsets[vertex + 1]; ++at) {
      if (graph.entries[at] == graph.entries[at - 1] &&
          (types.empty() || types[at] == types[at - 1]))
        ++repeats;
    }
  }
  return repeats;
}

std::vector<Count> total_degrees(const Graph& graph) {
  std::vector<Count> degrees(graph.rows());
  graph.for_each([&](GlobalId destination, GlobalId source) {
    ++degrees[destination];
    ++degrees[source];
  });
  return degrees;
}

}  // namespace halognn
