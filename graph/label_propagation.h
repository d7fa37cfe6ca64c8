// Size-limited label propagation: groups of vertices take the label that most of their edges lead
// to. No result depends on the number of threads or ranks.
#pragma once

#include <cstdint>

#include "comm/mpi/communicator.h"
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
  std::span<const Count> offsets;  // The whole graph's, which give the vertices' degrees.

  // A group for each label in use, in the labels' order. Labels are below their number.
  static Groups by_label(std::vector<PackedId> labels, std::span<const Count> offsets);
  static Groups singletons(std::span<const Count> offsets);

  [[nodiscard]] Count size() const { return members.rows(); }
  [[nodiscard]] Bulk bulk_of(Count group) const;
};

struct LabelRules {
  Count labels = 0;
  std::vector<Bulk> limits;  // For each label, or one for all.
  // A hub's majority shows in a sample, which bounds a sweep's cost on dense graphs.
  Count sampled_neighbours = 64;
  Count settled_at = 100;  // A sweep that moves no more than one vertex in so many is the last.
  std::uint64_t seed = 0;
};

// Collective. One rank holds the rows of each group in `graph`, and they are empty on the others.
// `labels` has one for each vertex, and the same within a group.
void propagate_labels(Communicator& ranks, const Graph& graph, const Groups& groups,
                      const LabelRules& rules, std::vector<PackedId>& labels);

// Collective, likewise. Merges groups into larger ones within `limit`.
Groups merged_groups(Communicator& ranks, const Graph& graph, const Groups& groups, Bulk limit,
                     std::uint64_t seed);

}  // namespace halognn
