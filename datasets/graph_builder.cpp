#include "datasets/graph_builder.h"

#include <fmt/format.h>
#include <omp.h>

#include "graph/direction.h"

namespace halognn {
namespace {

struct Arc {
  GlobalId source;
  std::int32_t type;
  Count edge;

  bool operator<(const Arc& other) const {
    return std::tie(source, type) < std::tie(other.source, other.type);
  }
};

BasicCsr<Arc> sorted_arcs(const EdgeList& edges, Count nodes) {
  const auto& data = edges.data;
  BasicCsr<Arc> arcs = group_by_row<Arc>(nodes, [&](auto emit) {
    for (Count edge = 0; edge < edges.size(); ++edge) {
      emit(edges.destination(edge),
           {edges.source(edge), data.types.empty() ? 0 : data.types[edge], edge});
    }
  });
#pragma omp parallel for schedule(dynamic, 256)
  for (Count row = 0; row < nodes; ++row)
    std::stable_sort(arcs.entries.begin() + arcs.offsets[row],
                     arcs.entries.begin() + arcs.offsets[row + 1]);
  return arcs;
}

// What some merged edges disagreed on.
struct Disagreements {
  bool weights = false;
  bool features = false;
};

Disagreements set_edges_with_data(Dataset& dataset, const EdgeList& edges, bool merge) {
  const BasicCsr<Arc> arcs = sorted_arcs(edges, dataset.nodes.size());
  const EdgeData& given = edges.data;
  dataset.graph = {};
  dataset.edges = {};
  Disagreements found;
  for (Count row = 0; row < arcs.rows(); ++row) {
    const auto own = arcs[row];
    for (auto arc = own.begin(); arc != own.end(); ++arc) {
      if (!merge || arc == own.begin() || *(arc - 1) < *arc) {
        dataset.graph.entries.push_back(arc->source);
        dataset.edges.append(given, arc->edge);
        continue;
      }
      found.features |=
          !std::ranges::equal(given.features_of(arc->edge), given.features_of((arc - 1)->edge));
      if (given.weights.empty()) continue;
      float& kept = dataset.edges.weights.back();
      found.weights |= kept != given.weights[arc->edge];
      kept = std::max(kept, given.weights[arc->edge]);
    }
    dataset.graph.end_row();
  }
  return found;
}

// Each thread places the edges of its own destinations, since the writes miss the cache.
Graph plain_graph(const EdgeList& edges, Count nodes) {
  Graph graph{std::vector<Count>(nodes + 1), std::vector<GlobalId>(edges.size())};
  for (Count edge = 0; edge < edges.size(); ++edge) ++graph.offsets[edges.destination(edge) + 1];
  std::partial_sum(graph.offsets.begin(), graph.offsets.end(), graph.offsets.begin());
  std::vector<Count> next = graph.offsets;
#pragma omp parallel
  {
    const Count share = divide_up(nodes, omp_get_num_threads());
    const Count first = share * omp_get_thread_num();
    std::array<Count, 1024> mine;
    for (Count edge = 0; edge < edges.size();) {
      std::size_t held = 0;
      for (; edge < edges.size() && held < mine.size(); ++edge) {
        mine[held] = edge;
        held += static_cast<std::size_t>(edges.destination(edge) - first) <
                        static_cast<std::size_t>(share)
                    ? 1
                    : 0;
      }
      std::array<Count, mine.size()> places;
      for (std::size_t at = 0; at < held; ++at) {
        places[at] = next[edges.destination(mine[at])]++;
        __builtin_prefetch(&graph.entries[places[at]], 1, 2);
      }
      for (std::size_t at = 0; at < held; ++at) graph.entries[places[at]] = edges.source(mine[at]);
    }
  }
  graph.sort_rows();
  return graph;
}

}  // namespace

void set_edges(Dataset& dataset, EdgeList edges, bool make_undirected, const Notify& notify) {
  const Count given = edges.size();
  if (std::ranges::count(edges.data.weights, 1.0F) == given) edges.data.weights = {};
  const bool plain = edges.data.empty();
  if (plain) {
    dataset.graph = plain_graph(std::exchange(edges, {}), dataset.nodes.size());
  } else {
    set_edges_with_data(dataset, edges, false);
  }
  if (!make_undirected) return;

  const Count repeats = count_repeated_edges(dataset.graph, dataset.edges.types);
  if (plain) {
    dataset.graph = undirected(dataset.graph);
  } else {
    for (Count edge = 0; edge < given; ++edge) edges.add_reverse_of(edge);
    const Disagreements merged = set_edges_with_data(dataset, edges, true);
    if (merged.features)
      notify("warning: some merged edges differ in their features, and the first listed stay");
    if (merged.weights)
      notify("warning: some merged edges differ in weight, and the largest stays");
  }
  notify(fmt::format("read {} edges, merged {} repeats and added {} reverses", given, repeats,
                     dataset.graph.size() - (given - repeats)));
}

}  // namespace halognn
