#include "datasets/ids/named_nodes.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"

namespace halognn {

void add_new_node(IdIndex& ids, std::string_view id, const Place& place, std::string_view remedy) {
  if (id.empty())
    throw InputError(
        "{}: the id is empty; give the node one, or remove the row if it holds units or totals",
        place());
  const Count row = ids.size();
  if (const Count first = ids.insert(id); first != row) {
    if (remedy.empty())
      remedy = "keep one row a node, and join tables that describe the same nodes";
    if (is_rounded_number(id)) remedy = "it is a rounded number, so export the ids as text";
    throw InputError("{}: the id {} is already that of node {}; {}", place(), quote(id), first + 1,
                     remedy);
  }
}

void add_edge_between(const IdIndex& ids, std::string_view source, std::string_view destination,
                      EdgeList& edges, DanglingEdges& dangling, const Place& place) {
  const GlobalId from = ids.find(source);
  const GlobalId to = ids.find(destination);
  if (from != IdIndex::absent && to != IdIndex::absent) return edges.add(from, to);
  dangling.add(from == IdIndex::absent ? source : destination, place);
}

float parse_feature(std::string_view cell, const Place& place) {
  const auto value = static_cast<float>(parse_number(cell).value_or(NAN));
  if (std::isfinite(value)) return value;
  throw InputError("{}: the feature {} is not a finite number; correct it", place(), quote(cell));
}

void set_named_nodes(Dataset& dataset, const IdIndex& ids, const ClassReader& classes,
                     std::vector<std::int32_t> labels, const Notify& notify) {
  NodeData& nodes = dataset.nodes;
  nodes = NodeData::blank(ids.size());
  nodes.names = ids.texts();
  nodes.labels = std::move(labels);
  dataset.class_names = classes.set_classes(nodes.labels, notify);
}

}  // namespace halognn
