// Compares a model's outputs with the labels of a split, over all ranks.
#pragma once

#include <span>

#include "comm/mpi/communicator.h"
#include "graph/node_data.h"
#include "train/scores.h"

namespace halognn {

// Of this rank's vertices.
struct Outputs {
  Count classes = 0;
  std::span<const std::int64_t> best;  // Each vertex's likeliest class.
  std::span<const float> logits;       // Row-major. Only ranking and multi-label data need them.
};

// Collective. A label is predicted where its logit is positive.
SplitScores score_split(Communicator& ranks, const NodeData& nodes, Split split,
                        const Outputs& outputs, bool ranked);

}  // namespace halognn
