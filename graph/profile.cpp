#include "graph/profile.h"

#include "graph/direction.h"

namespace halognn {

std::vector<Count> count_classes(const NodeData& nodes, Split split, Count classes) {
  std::vector<Count> counts(classes);
  for (Count row = 0; row < nodes.size() && classes > 0; ++row) {
    if (!nodes.is_in(split, row)) continue;
    if (nodes.label_columns == 0 && nodes.labels[row] != unlabelled) ++counts[nodes.labels[row]];
    for (Count column = 0; column < nodes.label_columns; ++column) {
      if (nodes.answer(row, column) == Answer::yes) ++counts[column];
    }
  }
  return counts;
}

Profile profile_of(const SpooledGraph& graph, const NodeData& nodes, Count classes) {
  Profile profile{.unlabelled = std::ranges::count(nodes.labels, unlabelled),
                  .repeats = count_repeated_edges(graph),
                  .one_way = count_one_way_edges(graph),
                  .classes = {count_classes(nodes, Split::train, classes),
                              count_classes(nodes, Split::valid, classes),
                              count_classes(nodes, Split::test, classes)}};
  std::vector<bool> linked(graph.rows());
  graph.runs()([&](const GraphRun& run) {
    for (Count row = 0; row < run.rows.rows(); ++row) {
      const GlobalId destination = run.first_row + row;
      const Count loops = std::ranges::count(run.rows[row], destination);
      profile.loops += loops;
      if (loops == run.rows.degree(row)) continue;
      linked[destination] = true;
      for (const PackedId source : run.rows[row]) linked[source] = true;
    }
  });
  profile.isolated = std::count(linked.begin(), linked.end(), false);
  return profile;
}

}  // namespace halognn
