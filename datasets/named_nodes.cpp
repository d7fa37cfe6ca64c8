#include "datasets/named_nodes.h"

#include <cmath>

#include "base/error.h"
#include "datasets/input/numbers.h"

namespace halognn {

void add_new_node(IdIndex& ids, std::string_view id, const Place& place) {
  if (id.empty())
    throw InputError("{}: the id is empty; give the node one, or remove the row", place());
  const Count row = ids.size();
  if (const Count first = ids.insert(id); first != row) {
    throw InputError("{}: the id {} is already that of node {} in the file; keep one row a node",
                     place(), quote(id), first + 1);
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

void set_named_nodes(Dataset& dataset, const IdIndex& ids, const IdIndex& classes,
                     const std::vector<GlobalId>& labels, FeatureStream features) {
  NodeData& nodes = dataset.nodes;
  nodes = NodeData::blank(ids.size());
  nodes.names = ids.texts();
  dataset.features = std::move(features);
  std::ranges::transform(labels, nodes.labels.begin(), narrow<std::int32_t, GlobalId>);
  sort_classes(dataset, classes);
}

void sort_classes(Dataset& dataset, const IdIndex& classes) {
  SortedTexts sorted = sorted_texts(classes);
  for (std::int32_t& label : dataset.nodes.labels)
    label = label == unlabelled ? label : sorted.places[label];
  dataset.class_names = std::move(sorted.texts);
}

NodeData nodes_named_by(EdgeList& edges, const IdIndex& ids) {
  NodeData nodes = NodeData::blank(ids.size());
  std::vector<std::pair<Count, GlobalId>> order;
  for (GlobalId row = 0; row < ids.size(); ++row) {
    const auto number = parse_plain_count(text_at(ids.texts(), row));
    if (!number) {
      nodes.names = ids.texts();
      return nodes;
    }
    order.emplace_back(*number, row);
  }
  std::ranges::sort(order);
  std::vector<PackedId> places(ids.size());
  for (const auto& [number, row] : order) {
    places[row] = narrow<PackedId>(nodes.names.rows());
    append_text(nodes.names, std::to_string(number));
  }
  edges.ends.update([&](Ends& ends) { ends = {places[ends.source], places[ends.destination]}; });
  return nodes;
}

}  // namespace halognn
