// Finds a feature that merely repeats the class, and so would leak it.
#pragma once

#include <optional>

#include "base/memory/blocks.h"
#include "datasets/import_options.h"
#include "datasets/input/npy.h"
#include "graph/dataset.h"

namespace halognn {

struct LabelTwin {
  Count column;
  // A label is repeated as a code. Two fractions may as well be a measurement that two classes
  // happen to differ in.
  bool may_be_measured;
};

// One of the `candidates` among the `columns` of each node that has one value for each class, and
// another for every other, or that equals a target. NaN is no value, and further rows do not count.
std::optional<LabelTwin> find_label_twin(const Blocks<std::vector<float>>& values, Count columns,
                                         const std::vector<Count>& candidates,
                                         const NodeData& nodes);

// Among the columns of an array with a row for each node.
void refuse_label_twin(const NpyArray& features, const Dataset& dataset,
                       const ImportOptions& options);

}  // namespace halognn
