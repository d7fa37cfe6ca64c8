// What a dataset asks a model to learn.
#pragma once

#include <array>
#include <optional>

#include "base/setting.h"

namespace halognn {

enum class TaskKind { classes, regression, links };

inline constexpr std::array task_names{"classes", "regression", "links"};

constexpr const char* name_of(TaskKind kind) { return task_names[static_cast<int>(kind)]; }
// Refuses any other name.
inline TaskKind task_named(const std::string& name) {
  return static_cast<TaskKind>(choice_in(name, {task_names.begin(), task_names.end()}));
}

struct TaskFacts {
  TaskKind kind = TaskKind::classes;
  bool edge_labels = false;  // The classes or the targets belong to edges, and not to nodes.

  // These three concern links.
  bool two_way = false;                   // A link has no direction.
  std::optional<std::int32_t> link_type;  // Without it, every edge is a link.
  Count candidates = 0;                   // The nodes that may be targets, unless all may.

  bool by_time = false;  // The training examples are the oldest.
  // With types of node: that of the examples or of their sources, and that of their targets.
  std::optional<std::int32_t> node_type;
  std::optional<std::int32_t> target_type;

  [[nodiscard]] bool has_pairs() const { return edge_labels || kind == TaskKind::links; }
  [[nodiscard]] bool stays_within_type() const { return target_type && target_type == node_type; }
  [[nodiscard]] bool is_bipartite() const { return candidates > 0 && !stays_within_type(); }
  // What the splits count.
  [[nodiscard]] const char* examples() const {
    return edge_labels ? "edges" : has_pairs() ? "pairs" : "nodes";
  }
  bool operator==(const TaskFacts&) const = default;
};

}  // namespace halognn
