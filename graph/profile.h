// The counts that tell users what their graph is like.
#pragma once

#include <vector>

#include "graph/node_data.h"
#include "graph/spooled_graph.h"

namespace halognn {

// How many nodes of each class a split has.
struct ClassCounts {
  std::vector<Count> train;
  std::vector<Count> valid;
  std::vector<Count> test;

  bool operator==(const ClassCounts&) const = default;
};

struct Profile {
  Count isolated = 0;  // Nodes with no edge to or from another.
  Count unlabelled = 0;
  Count loops = 0;
  Count repeats = 0;
  Count one_way = 0;
  ClassCounts classes;

  bool operator==(const Profile&) const = default;
};

std::vector<Count> count_classes(const NodeData& nodes, Split split, Count classes);

Profile profile_of(const SpooledGraph& graph, const NodeData& nodes, Count classes);

}  // namespace halognn
