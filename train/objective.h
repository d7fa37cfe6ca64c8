// The loss of a split: a softmax over classes, or a yes or no for each of several labels.
#pragma once

#include <vector>

#include "comm/mpi/communicator.h"
#include "device/device.h"
#include "graph/node_data.h"

namespace halognn {

struct ClassWeights {
  bool balanced = false;      // From the whole graph's training counts.
  std::vector<float> listed;  // Or one for each class. Neither leaves the classes alike.
};

// For each class, how many of a split's nodes have it and how many are known to lack it.
struct ClassBalance {
  std::vector<Count> with;
  std::vector<Count> without;
};

// Collective.
ClassBalance balance_of(Communicator& ranks, const NodeData& nodes, Split split, Count classes);

// `balanced` follows scikit-learn for classes. A label's yeses get the weight of its noes.
std::vector<float> resolve_weights(const ClassWeights& weights, const ClassBalance& training,
                                   bool multi_label);

// The means are PyTorch's: CrossEntropyLoss(weight) and BCEWithLogitsLoss(pos_weight).
class Objective {
 public:
  Objective(Device& device, const NodeData& nodes, Split split, const ClassBalance& balance,
            const std::vector<float>& weights);

  // Sets this rank's share of the loss, and replaces the logits by its gradient.
  void submit(MatrixId logits, const FloatRange& loss) const;

 private:
  Device& device_;
  Floats weights_;
  Integers labels_;
  Matrix answers_;
  float scale_ = 0;
};

}  // namespace halognn
