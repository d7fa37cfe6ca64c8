#include "datasets/graph_builder.h"

#include <fmt/format.h>

#include "graph/direction.h"
#include "graph/edge_sorter.h"

namespace halognn {
namespace {

bool are_all_ones(const Spool<float>& weights) {
  bool all = true;
  weights.blocks()([&](const std::vector<float>& block) {
    all = all && std::ranges::count(block, 1.0F) == std::ssize(block);
  });
  return all;
}

SpooledGraph without_repeats(const SpooledGraph& graph, const Notify& notify) {
  SpooledGraph merged;
  merged.offsets.reserve(graph.offsets.size());
  bool weights_differ = false;
  bool features_differ = false;
  graph.runs()([&](GraphRun run) {
    EdgeData& data = run.data;
    for (Count row = 0; row < run.rows.rows(); ++row) {
      const Count end = run.rows.offsets[row + 1];
      for (Count edge = run.rows.offsets[row]; edge < end;) {
        const Count kept = edge;
        for (++edge; edge < end && run.repeats_previous(edge); ++edge) {
          features_differ |= !std::ranges::equal(data.features_of(edge), data.features_of(kept));
          if (data.weights.empty()) continue;
          weights_differ |= data.weights[edge] != data.weights[kept];
          data.weights[kept] = std::max(data.weights[kept], data.weights[edge]);
        }
        merged.sources.push_back(run.rows.entries[kept]);
        merged.data.append(data, kept);
      }
      merged.offsets.push_back(merged.sources.size());
    }
  });
  if (features_differ)
    notify("warning: some merged edges differ in their features, and the first listed stay");
  if (weights_differ) notify("warning: some merged edges differ in weight, and the largest stays");
  return merged;
}

}  // namespace

void set_edges(Dataset& dataset, EdgeList edges, bool make_undirected, const Notify& notify) {
  const Count given = edges.size();
  const Count nodes = dataset.nodes.size();
  if (are_all_ones(edges.data.weights)) edges.data.weights = {};
  const bool sorts_again = make_undirected && edges.data.width() > 0;
  dataset.graph = sorts_again ? sort_edges(edges.batches(), nodes)
                              : sort_edges(std::exchange(edges, {}), nodes);
  if (!make_undirected) return;

  const Count repeats = count_repeated_edges(dataset.graph);
  if (!sorts_again) {
    dataset.graph = undirected(dataset.graph);
  } else {
    // The list's order decides whose features stay, and the sorted graph has lost it.
    dataset.graph = {};
    edges.add_reverses([](Count /*edge*/) { return true; });
    dataset.graph = without_repeats(sort_edges(std::move(edges), nodes), notify);
  }
  notify(fmt::format("read {} edges, merged {} repeats and added {} reverses", given, repeats,
                     dataset.graph.size() - (given - repeats)));
}

}  // namespace halognn
