// The scores of aggregate/edge_scores.h over the whole graph, forward and backward.
#pragma once

#include "comm/edges/edge_graph.h"

namespace halognn {

// Every call is collective.
class EdgeScoring {
 public:
  EdgeScoring(EdgeGraph& graph, Count width, Count heads);

  // The gradients read all three operands again.
  void forward(MatrixId sources, MatrixId destinations, const FloatRange& vectors, FloatsId scores);
  void find_gradient(ScoreStep step, FloatsId score_gradient, MatrixId result, bool accumulate);

 private:
  void take_step(const EdgeBlock& block, MatrixId result, bool accumulate);

  EdgeGraph& graph_;
  SharedRows sources_;
  SharedRows destinations_;
  GatheredRows by_source_;
  GatheredRows by_destination_;
  ScoreWalk<MatrixId, FloatsId, FloatRange> walk_;
};

}  // namespace halognn
