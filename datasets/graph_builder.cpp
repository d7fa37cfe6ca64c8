#include "datasets/graph_builder.h"

#include <cstring>
#include <set>

#include "base/error.h"
#include "graph/direction.h"
#include "graph/edge_sorter.h"

namespace halognn {
namespace {

Count count_weights(const Spool<float>& weights, float wanted) {
  Count found = 0;
  weights.blocks()(
      [&](const std::vector<float>& block) { found += std::ranges::count(block, wanted); });
  return found;
}

void drop_unit_weights(Spool<float>& weights) {
  if (count_weights(weights, 1) == weights.size()) weights = {};
}

// The lowest bit of each type then tells an added reverse from a given edge.
void add_marked_reverses(EdgeList& edges) {
  const Count given = edges.size();
  edges.add_reverses([](Count /*edge*/) { return true; });
  while (edges.data.types.size() < edges.size()) edges.data.types.push_back(0);
  Count edge = 0;
  edges.data.types.update([&](std::int32_t& type) { type = 2 * type + (edge++ < given ? 0 : 1); });
}

class EdgeMerger {
 public:
  explicit EdgeMerger(const Dataset& dataset)
      : nodes_(dataset.nodes), by_time_(dataset.task.by_time) {}

  // The graph's types are marked.
  SpooledGraph merge(const SpooledGraph& graph) {
    merged_.offsets.reserve(graph.offsets.size());
    merged_.data.feature_columns = graph.data.feature_columns;
    graph.runs()([&](GraphRun run) {
      for (Count row = 0; row < run.rows.rows(); ++row) merge_row(run, row);
    });
    return std::move(merged_);
  }
  [[nodiscard]] Count repeats() const { return repeats_; }

 private:
  void merge_row(GraphRun& run, Count row) {
    const auto key = [&](Count edge) {
      return std::pair(run.rows.entries[edge], run.data.types[edge]);
    };
    std::vector<Count> edges(run.rows.degree(row));
    std::iota(edges.begin(), edges.end(), run.rows.offsets[row]);
    // Only loops are out of this order.
    if (!std::ranges::is_sorted(edges, {}, key)) std::ranges::stable_sort(edges, {}, key);
    for (auto edge = edges.begin(); edge != edges.end();) {
      const auto [source, type] = key(*edge);
      if (edge == edges.begin() || run.rows.entries[edge[-1]] != source) seen_.clear();
      for (alike_.clear(); edge != edges.end() && key(*edge) <= std::pair(source, type | 1); ++edge)
        alike_.push_back(*edge);
      merge_alike(run, run.first_row + row);
    }
    merged_.offsets.push_back(merged_.sources.size());
  }

  // They agree in ends and type, and the given ones come first.
  void merge_alike(GraphRun& run, GlobalId target) {
    const EdgeData& data = run.data;
    const bool was_given = data.types[alike_[0]] % 2 == 0;
    // By their bits, since an unknown feature is NaN.
    const auto precedes = [&](Count left, Count right) {
      return data.features.columns > 0 &&
             std::memcmp(data.features_of(left).data(), data.features_of(right).data(),
                         data.features_of(left).size_bytes()) < 0;
    };
    if (data.features.columns > 0) std::ranges::stable_sort(alike_, precedes);
    for (auto edge = alike_.begin(); edge != alike_.end();) {
      const Count first = *edge;
      std::array<std::optional<double>, 2> sums;  // Of the given edges, and of the reverses.
      for (; edge != alike_.end() && !precedes(first, *edge); ++edge) {
        std::optional<double>& sum = sums[data.types[*edge] % 2];
        repeats_ += sum && data.types[*edge] % 2 == 0 ? 1 : 0;
        sum = sum.value_or(0) + (data.weights.empty() ? 1 : data.weights[*edge]);
      }
      if (sums[0] || !was_given) add(run, target, first, std::max(sums[0], sums[1]).value_or(0));
    }
  }

  // A later edge that is like one before the cut adds nothing, unless it has a weight to add.
  bool repeats_earlier_edge(const EdgeData& data, Count edge) {
    const std::span<const std::byte> features = std::as_bytes(data.features_of(edge));
    return !seen_
                .emplace(data.types[edge] % later_edge,
                         std::vector(features.begin(), features.end()))
                .second;
  }

  void add(GraphRun& run, GlobalId target, Count edge, double weight) {
    const PackedId source = run.rows.entries[edge];
    if (weight == 0) return;
    if (!run.data.weights.empty()) {
      run.data.weights[edge] = checked_weight(weight, [&] {
        return fmt::format("the edges between {} and {}, added up",
                           quote(nodes_.id_of(source, source)),
                           quote(nodes_.id_of(target, target)));
      });
    }
    run.data.types[edge] /= 2;
    if (by_time_ && run.data.weights.empty() && repeats_earlier_edge(run.data, edge)) return;
    merged_.sources.push_back(source);
    merged_.data.append(run.data, edge);
  }

  const NodeData& nodes_;
  bool by_time_;
  // The types and features of the edges so far between the present two nodes.
  std::set<std::pair<std::int32_t, std::vector<std::byte>>> seen_;
  SpooledGraph merged_;
  std::vector<Count> alike_;
  Count repeats_ = 0;
};

// Returns how many of the given edges were repeats.
Count set_undirected(Dataset& dataset, EdgeList edges) {
  const Count nodes = dataset.nodes.size();
  SpooledEdgeData& data = edges.data;
  // Weights of 1 matter only where there are repeats to add up.
  const bool only_units = data.width() == 1 && count_weights(data.weights, 1) == edges.size();
  if (data.width() == 0 || only_units) {
    data = {};
    dataset.graph = only_units ? sort_edges(edges.batches(), nodes)
                               : sort_edges(std::exchange(edges, {}), nodes);
    const Count repeats = count_repeated_edges(dataset.graph);
    if (!only_units || repeats == 0) {
      edges = {};
      dataset.graph = undirected(dataset.graph);
      return repeats;
    }
    dataset.graph = {};
    while (data.weights.size() < edges.size()) data.weights.push_back(1);
  }
  const bool typed = !data.types.empty();
  add_marked_reverses(edges);
  EdgeMerger merger(dataset);
  dataset.graph = merger.merge(sort_edges(std::move(edges), nodes));
  if (!typed) dataset.graph.data.types = {};
  drop_unit_weights(dataset.graph.data.weights);
  return merger.repeats();
}

}  // namespace

void drop_weightless(EdgeList& edges, const Notify& notify) {
  const Count zeros = count_weights(edges.data.weights, 0);
  if (zeros == 0) return;
  edges.keep([](const EdgeBatch& batch, Count at) { return batch.data.weights[at] != 0; });
  notify(fmt::format("left out {} edge(s) that weigh 0", zeros));
}

void set_edges(Dataset& dataset, EdgeList edges, bool make_undirected, const Notify& notify) {
  if (!make_undirected) {
    drop_unit_weights(edges.data.weights);
    dataset.graph = sort_edges(std::move(edges), dataset.nodes.size());
    return;
  }
  const Count given = edges.size();
  const Count repeats = set_undirected(dataset, std::move(edges));
  notify(fmt::format("read {} edges, merged {} repeats and added {} reverses", given, repeats,
                     dataset.graph.size() - (given - repeats)));
}

}  // namespace halognn
