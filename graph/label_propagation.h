// Size-limited label propagation: groups of vertices take the label that most of their edges lead
// to. No result depends on the number of threads.
#pragma once

#include <cstdint>
#include <limits>

#include "graph/csr.h"

namespace halognn {

// How much of a graph some vertices are.
struct Bulk {
  Count vertices = 0;
  Count edges = 0;

  Bulk operator+(Bulk other) const { return {vertices + other.vertices, edges + other.edges}; }
  Bulk operator-(Bulk other) const { return {vertices - other.vertices, edges - other.edges}; }
  [[nodiscard]] bool is_within(Bulk limit) const {
    return vertices <= limit.vertices && edges <= limit.edges;
  }
};

// Vertices in groups, none of which is empty.
struct Groups {
  std::vector<PackedId> group_of;
  Graph members;

  // A group for each label in use, in the labels' order. Labels are below their number.
  static Groups by_label(std::vector<PackedId> labels);
  static Groups singletons(Count vertices);

  [[nodiscard]] Count size() const { return members.rows(); }
  [[nodiscard]] Bulk bulk_of(Count group, const Graph& graph) const;
};

struct LabelRules {
  Count labels = 0;
  std::vector<Bulk> limits;  // For each label, or one for all.
  // A hub's majority shows in a sample, which bounds a sweep's cost on dense graphs.
  Count sampled_neighbours = 64;
  Count settled_at = 100;  // A sweep that moves no more than one vertex in so many is the last.
  std::uint64_t seed = 0;
};

// `labels` has one for each vertex, and the same within a group.
void propagate_labels(const Graph& graph, const Groups& groups, const LabelRules& rules,
                      std::vector<PackedId>& labels);

// Merges groups into larger ones within `limit`.
Groups merged_groups(const Graph& graph, const Groups& groups, Bulk limit, std::uint64_t seed);

}  // namespace halognn
