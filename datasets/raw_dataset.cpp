#include "datasets/raw_dataset.h"

#include <cmath>

#include "base/error.h"
#include "datasets/input/numbers.h"

namespace halognn {

void EdgeList::add_reverse_of(Count edge) {
  if (source(edge) == destination(edge)) return;
  add(destination(edge), source(edge));
  data.append(data, edge);
}

void require_plausible_nodes(Count nodes, Count entries, const std::string& place) {
  if (nodes >= 0 && nodes <= (1 << 20) + 32 * entries) return;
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

void settle_dangling(EdgeList& edges, const NodeCount& count, const PlaceOfRow& place_of, bool drop,
                     const Notify& notify) {
  DanglingEdges dangling(drop, fmt::format("{}, with {} rows from 0,", count.witness, count.nodes));
  const auto is_row = [&](GlobalId id) { return id >= 0 && id < count.nodes; };
  EdgeData data;
  Count kept = 0;
  for (Count edge = 0; edge < edges.size(); ++edge) {
    const GlobalId source = edges.source(edge);
    const GlobalId destination = edges.destination(edge);
    if (!is_row(source) || !is_row(destination)) {
      dangling.add(std::to_string(is_row(source) ? destination : source),
                   [&] { return place_of(edge); });
      continue;
    }
    edges.ends[2 * kept] = source;
    edges.ends[2 * kept + 1] = destination;
    data.append(edges.data, edge);
    ++kept;
  }
  dangling.settle(kept, notify);
  edges.ends.resize(2 * kept);
  edges.data = std::move(data);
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
