// The measures of a model on one split, from counts over the whole graph.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/ids.h"

namespace halognn {

enum class Metric { accuracy, f1_micro, f1_macro, roc_auc, pr_auc };

inline constexpr std::array metric_names{"accuracy", "f1-micro", "f1-macro", "roc-auc", "pr-auc"};

constexpr const char* name_of(Metric metric) { return metric_names[static_cast<int>(metric)]; }
constexpr bool needs_ranking(Metric metric) {
  return metric == Metric::roc_auc || metric == Metric::pr_auc;
}

// The areas under a class's two curves. PR-AUC is the average precision, without interpolation.
struct Areas {
  double roc = 0;
  double pr = 0;
};

struct ClassScores {
  Count nodes = 0;
  Count predicted = 0;
  Count correct = 0;
  std::optional<Areas> areas;  // Only if ranked, and the split has nodes with and without it.

  [[nodiscard]] double precision() const { return ratio(correct, predicted); }
  [[nodiscard]] double recall() const { return ratio(correct, nodes); }
  [[nodiscard]] double f1() const { return ratio(2 * correct, nodes + predicted); }
};

struct SplitScores {
  Count nodes = 0;
  Count correct = 0;  // Nodes with every label right.
  std::vector<ClassScores> classes;
  bool ranked = false;
  std::optional<Count> positive;  // Of two classes, the one whose areas are the model's.
  bool multi_label = false;

  // Nothing for an empty split, or if no class has the areas.
  [[nodiscard]] std::optional<double> value(Metric metric) const;
  [[nodiscard]] Count classes_without_areas() const;
};

struct Evaluation {
  SplitScores valid;
  SplitScores test;
  std::optional<double> valid_loss;
};

}  // namespace halognn
