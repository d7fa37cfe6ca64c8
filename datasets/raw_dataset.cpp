#include "datasets/raw_dataset.h"

#include <cmath>

#include "base/error.h"
#include "base/memory_budget.h"
#include "datasets/input/numbers.h"

namespace halognn {

void require_node_memory(Count nodes, const std::string& place) {
  // A label, a split, and a row's start in each of the graphs that sorting and merging hold.
  constexpr Count node_bytes = 40;
  if (nodes > max_nodes)
    throw InputError("{} has {} nodes, over the limit of {}; import a part of it", place, nodes,
                     max_nodes);
  require_memory(nodes, node_bytes, fmt::format("{}: its {} nodes", place, nodes),
                 "use a larger machine");
}

void require_plausible_nodes(Count nodes, Count entries, const std::string& place) {
  if (nodes >= 0 && nodes <= (1 << 20) + 32 * entries) return require_node_memory(nodes, place);
  throw InputError(
      "{}: {} nodes are far beyond its {} entries; correct the size, number the nodes without "
      "gaps, or import an edge list",
      place, nodes, entries);
}

NodeData nodes_counted_from_one(Count count) {
  NodeData nodes = NodeData::blank(count);
  for (Count row = 1; row <= count; ++row) append_text(nodes.names, std::to_string(row));
  return nodes;
}

float parse_weight(std::string_view text, const Place& place) {
  if (const auto weight = parse_number(text)) return checked_weight(*weight, place);
  throw InputError("{}: the weight {} is not a number; correct it, or pass --drop-weights", place(),
                   quote(text));
}

float checked_weight(double weight, const Place& place) {
  if (std::isfinite(static_cast<float>(weight))) return static_cast<float>(weight);
  throw InputError("{}: the weight {} is not a finite float32; correct it, or pass --drop-weights",
                   place(), weight);
}

EdgeList edges_between_rows(const Blocks<std::vector<GlobalId>>& pairs, const SpooledEdgeData& data,
                            const NodeCount& count, const PlaceOfRow& place_of, bool drop,
                            const Notify& notify) {
  DanglingEdges dangling(drop, fmt::format("{}, with {} rows from 0,", count.witness, count.nodes));
  const auto is_row = [&](GlobalId id) { return id >= 0 && id < count.nodes; };
  const bool has_data = data.width() > 0;
  const Count step = rows_per_block(data.width());
  EdgeList edges;
  Count first = 0;
  pairs([&](const std::vector<GlobalId>& ids) {
    const Count size = std::ssize(ids) / 2;
    EdgeData own;
    for (Count edge = 0, at = 0; edge < size; ++edge, at = at + 1 == step ? 0 : at + 1) {
      if (at == 0) own = data.read(first + edge, std::min(step, size - edge));
      const GlobalId source = ids[2 * edge];
      const GlobalId destination = ids[2 * edge + 1];
      if (is_row(source) && is_row(destination)) {
        edges.add(source, destination);
        if (has_data) edges.data.append(own, at);
      } else {
        dangling.add(std::to_string(is_row(source) ? destination : source),
                     [&] { return place_of(first + edge); });
      }
    }
    first += size;
  });
  dangling.settle(edges.size(), notify);
  return edges;
}

void DanglingEdges::add(std::string_view id, const Place& place) {
  if (count_++ == 0) first_ = fmt::format("{}: {} has no node {}", place(), node_file_, quote(id));
}

void DanglingEdges::settle(Count kept, const Notify& notify) const {
  if (count_ == 0) return;
  if (count_ > kept && (kept == 0 || !drop_)) {
    throw InputError(
        "{}, and {} of {} edges dangle like it; check that both files use the same ids, and "
        "--id-column{}",
        first_, count_, count_ + kept, kept == 0 ? "" : ", or pass --drop-dangling");
  }
  if (!drop_) {
    throw InputError("{}; add it, or pass --drop-dangling to leave out the {} edge(s) that dangle",
                     first_, count_);
  }
  notify(fmt::format("dropped {} dangling edge(s); the first is at {}", count_, first_));
}

}  // namespace halognn
