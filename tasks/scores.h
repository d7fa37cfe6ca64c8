// How a model did on one split, as counts over the whole graph. Metrics follow from them.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "base/ids.h"

namespace halognn {

// The areas under a class's two curves. PR-AUC is the average precision, without interpolation.
struct Areas {
  double roc = 0;
  double pr = 0;
};

struct ClassScores {
  Count nodes = 0;
  Count predicted = 0;
  Count correct = 0;
  std::optional<Areas> areas;  // Ranking finds them if some nodes have the class and some lack it.

  [[nodiscard]] double precision() const { return ratio(correct, predicted); }
  [[nodiscard]] double recall() const { return ratio(correct, nodes); }
  [[nodiscard]] double f1() const { return ratio(2 * correct, nodes + predicted); }
};

// In the user's units.
struct TargetScores {
  Count known = 0;
  double absolute_errors = 0;
  double squared_errors = 0;
  double variation = 0;  // The squared errors of the split's own mean.
};

// The maps are by their cutoff, K.
struct LinkScores {
  std::optional<double> reciprocal_rank;
  std::map<Count, double> hits;
  std::map<Count, double> recall;
  std::map<Count, double> ndcg;
};

struct SplitScores {
  Count nodes = 0;    // Or edges, or links without their negatives.
  Count correct = 0;  // Nodes with every label right.
  std::vector<ClassScores> classes;
  bool ranked = false;
  std::optional<Count> positive;  // Of two classes, the one whose areas are the model's.
  bool multi_label = false;
  std::vector<TargetScores> targets;
  LinkScores links;
  std::optional<double> loss;  // Only links, whose scores are all on the host, have it here.

  [[nodiscard]] Count classes_without_areas() const {
    return std::ranges::count_if(classes, [](const ClassScores& own) { return !own.areas; });
  }
};

struct Evaluation {
  SplitScores valid;
  SplitScores test;
  std::optional<double> valid_loss;
};

}  // namespace halognn
