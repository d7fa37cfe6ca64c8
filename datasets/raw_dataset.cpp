#include "datasets/raw_dataset.h"

#include <cmath>

#include "base/error.h"
#include "base/memory/budget.h"
#include "base/numbers.h"
#include "datasets/columns/shown_date.h"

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
  constexpr Count always_allowed = 1 << 20;
  constexpr Count nodes_per_entry = 32;
  if (nodes >= 0 && nodes <= always_allowed + nodes_per_entry * entries)
    return require_node_memory(nodes, place);
  throw InputError(
      "{}: {} nodes are far beyond its {} entries; correct the size, number the nodes without "
      "gaps, or import an edge list",
      place, nodes, entries);
}

std::string Times::shown(double time) const {
  return are_dates ? shown_date(time) : fmt::to_string(time);
}

FlagValues& flags_of(Dataset& dataset) {
  return dataset.import_flags ? *dataset.import_flags : dataset.import_flags.emplace();
}

void note_id_type(Dataset& dataset, const std::string& node_type, const std::string& given) {
  if (!given.empty()) dataset.given_types.ids.emplace(node_type, given);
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
  if (std::isfinite(to_float32(weight))) return to_float32(weight);
  throw InputError("{}: the weight {} is not a finite float32; correct it, or pass --drop-weights",
                   place(), weight);
}

}  // namespace halognn
