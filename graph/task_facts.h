// What a dataset asks a model to learn.
#pragma once

#include <array>
#include <optional>

#include "base/ids.h"

namespace halognn {

enum class TaskKind { classes, regression, links };

inline constexpr std::array task_names{"classes", "regression", "links"};

constexpr const char* name_of(TaskKind kind) { return task_names[static_cast<int>(kind)]; }

struct TaskFacts {
  TaskKind kind = TaskKind::classes;
  bool edge_labels = false;  // The classes or the targets belong to edges, and not to nodes.

  // The rest concern links.
  bool two_way = false;                   // A link has no direction.
  std::optional<std::int32_t> link_type;  // Without it, every edge is a link.
  Count candidates = 0;                   // In a bipartite graph, the nodes that may be targets.

  [[nodiscard]] bool has_pairs() const { return edge_labels || kind == TaskKind::links; }
  // What the splits count.
  [[nodiscard]] const char* examples() const {
    return edge_labels ? "edges" : has_pairs() ? "pairs" : "nodes";
  }
  bool operator==(const TaskFacts&) const = default;
};

}  // namespace halognn
