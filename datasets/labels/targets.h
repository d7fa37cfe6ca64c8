// Labels that are numbers to predict, and the rule that tells them from classes.
#pragma once

#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// Counts the labels as they come. Those that mostly have fractions are targets.
class FractionCount {
 public:
  // A label that is no number counts as 0, and an unknown one is NaN.
  void see(double label);
  [[nodiscard]] bool says_targets(const LabelOptions& options) const;

 private:
  Count known_ = 0;
  Count fractions_ = 0;
};

// The value as a target: NaN if --unlabelled names it. Refuses one that is too large to square.
double checked_target(double value, const LabelOptions& options, const Place& place);

// Makes the task a regression. `values` has a row for each of the dataset's nodes.
void set_targets(Dataset& dataset, std::vector<double> values, std::vector<std::string> names);

// Refuses a target that is the same on all training examples, or on all if there are none.
void require_varying_targets(const NodeData& examples, const std::vector<std::string>& names,
                             const std::string& origin);

// Refuses a value such as -999 that stands apart from a target's others, as it may mean none.
void refuse_placeholders(const NodeData& examples, const std::vector<std::string>& names,
                         const std::string& origin);

}  // namespace halognn
