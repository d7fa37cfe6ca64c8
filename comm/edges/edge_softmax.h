// GAT's attention over the whole graph: for each head, the softmax over the edges into a vertex of
// LeakyReLU(source's term + destination's term). The ranks agree on each maximum and total.
#pragma once

#include "comm/edges/message_passing.h"

namespace halognn {

// Both passes are collective. Terms have a row for each vertex and a column for each head. Without
// terms, the caller sets scores() first, and backward() leaves their gradient in place of the
// factors'.
class EdgeSoftmax {
 public:
  EdgeSoftmax(EdgeGraph& graph, Count heads, bool trains, bool drops);

  [[nodiscard]] FloatsId scores() const { return scores_; }
  // Returns the edges' factors, after dropout.
  EdgeValues forward(MatrixId source_terms, MatrixId destination_terms, const Dropout& dropout);
  // Where the caller puts the factors' gradient.
  [[nodiscard]] EdgeValues factor_gradient() const { return {{}, gradient_, walk_.heads}; }
  void backward(MatrixId source_gradient = {}, MatrixId destination_gradient = {});

 private:
  void take_step(SoftmaxStep step, const EdgeBlock& block, MatrixId result, bool accumulate);
  void gather(SoftmaxStep step, MatrixId result);

  EdgeGraph& graph_;
  Floats scores_;
  Floats shares_;
  Floats factors_;
  Floats gradient_;
  Matrix peaks_;
  Matrix totals_;
  SharedRows at_sources_;
  SharedRows at_destinations_;
  GatheredRows by_source_;
  GatheredRows by_destination_;
  SoftmaxWalk<MatrixId, FloatsId, IntegersId> walk_;
};

}  // namespace halognn
