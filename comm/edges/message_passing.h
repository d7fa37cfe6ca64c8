// The aggregation primitive of aggregate/message.h over the whole graph, forward and backward.
#pragma once

#include "comm/edges/edge_graph.h"

namespace halognn {

struct MessageUse {
  Count width = 0;
  Operator combines = Operator::copy_source;
  Reducer reducer = Reducer::sum;
  bool needs_backward = false;
};

// A row for each edge, or `heads` factors that each cover an equal run of the columns.
struct EdgeValues {
  MatrixId vectors;
  FloatsId factors;
  Count heads = 0;
};

// Every call is collective. A vertex without edges gets zeros.
class MessagePassing {
 public:
  MessagePassing(EdgeGraph& graph, const MessageUse& use);

  // The backward pass reads both operands again.
  void forward(MatrixId sources, const EdgeValues& edge_values, MatrixId output);

  // One or both of the next two calls must follow it. `output_gradient` stays in use until they
  // have.
  void start_backward(MatrixId output_gradient);
  void find_source_gradient(MatrixId gradient, bool accumulate);
  // The gradient has the form of the edges' values. If this call comes last, it may overwrite them.
  void find_edge_gradient(const EdgeValues& gradient);

 private:
  MessageWalk<MatrixId, FloatsId> walk_for(MessageStep step, const EdgeBlock& block);
  void gather(GatheredRows& rows, MessageStep step, MatrixId result, bool accumulate);

  EdgeGraph& graph_;
  MessageUse use_;
  EdgeValues edge_values_;
  Floats factors_;
  Matrix extremes_;
  Matrix message_gradient_;  // The gradient of each message, unless it equals the output's.
  GatheredRows at_destinations_;
  std::optional<GatheredRows> at_sources_;
  std::optional<SharedRows> sources_;
  std::optional<SharedRows> shared_extremes_;
  std::optional<SharedRows> shared_gradient_;
};

}  // namespace halognn
