#include "graph/profile.h"

#include "graph/direction.h"

namespace halognn {

std::vector<Count> count_classes(const NodeData& nodes, Split split, Count classes) {
  std::vector<Count> counts(classes);
  for (Count row = 0; row < nodes.size(); ++row) {
    if (!nodes.is_in(split, row)) continue;
    if (nodes.tasks == 0 && nodes.labels[row] != unlabelled) ++counts[nodes.labels[row]];
    for (Count task = 0; task < nodes.tasks; ++task) {
      if (nodes.answer(row, task) == Answer::yes) ++counts[task];
    }
  }
  return counts;
}

Profile profile_of(const Graph& graph, std::span<const std::int32_t> edge_types,
                   const NodeData& nodes, Count classes) {
  Profile profile{.unlabelled = std::ranges::count(nodes.labels, unlabelled),
                  .repeats = count_repeated_edges(graph, edge_types),
                  .one_way = count_one_way_edges(graph),
                  .classes = {count_classes(nodes, Split::train, classes),
                              count_classes(nodes, Split::valid, classes),
                              count_classes(nodes, Split::test, classes)}};
  std::vector<std::uint8_t> linked(graph.rows());
  graph.for_each([&](GlobalId destination, GlobalId source) {
    if (source == destination) {
      ++profile.loops;
    } else {
      linked[source] = linked[destination] = 1;
    }
  });
  profile.isolated = std::ranges::count(linked, 0);
  return profile;
}

}  // namespace halognn
