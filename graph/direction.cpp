#include "graph/direction.h"

#include <set>

#include "base/random.h"
#include "graph/edge_sorter.h"

namespace halognn {

std::uint64_t asymmetry(const Graph& rows, GlobalId first_row) {
  const auto hash = [](std::uint64_t from, std::uint64_t to) { return scramble(from << 32U | to); };
  std::uint64_t difference = 0;
#pragma omp parallel for schedule(guided) reduction(+ : difference)
  for (Count row = 0; row < rows.rows(); ++row) {
    for (const PackedId source : rows[row])
      difference += hash(source, first_row + row) - hash(first_row + row, source);
  }
  return difference;
}

SpooledGraph undirected(const SpooledGraph& graph) { return united(graph, transposed(graph)); }

Count count_one_way_edges(const SpooledGraph& graph) {
  std::uint64_t difference = 0;
  graph.runs()([&](const GraphRun& run) { difference += asymmetry(run.rows, run.first_row); });
  if (difference == 0) return 0;
  Count one_way = 0;
  for_each_row(graph, transposed(graph),
               [&](std::span<const PackedId> in, std::span<const PackedId> out) {
                 auto next = out.begin();
                 for (const PackedId source : in) {
                   while (next != out.end() && *next < source) ++next;
                   if (next == out.end() || *next != source) ++one_way;
                 }
               });
  return one_way;
}

Count count_repeated_edges(const SpooledGraph& graph) {
  Count repeats = 0;
  graph.runs()([&](const GraphRun& run) {
    for (Count row = 0; row < run.rows.rows(); ++row) {
      const Count end = run.rows.offsets[row + 1];
      for (Count first = run.rows.offsets[row], next = first; first < end; first = next) {
        while (next < end && run.rows.entries[next] == run.rows.entries[first]) ++next;
        repeats += next - first - 1;
        if (run.data.types.empty() || next - first == 1) continue;
        const auto types = run.data.types.begin();
        repeats -= std::ssize(std::set(types + first, types + next)) - 1;
      }
    }
  });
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
