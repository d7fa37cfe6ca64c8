// The attention of aggregate/attention.h over the whole graph, forward and backward.
#pragma once

#include "comm/edges/edge_graph.h"

namespace halognn {

struct AttentionUse {
  Count width = 0;
  Count heads = 1;
  bool has_vectors = false;
  bool needs_backward = false;
  bool drops = false;

  [[nodiscard]] Count statistics_columns() const { return HeadStatistics::columns * heads; }
};

// Both passes are collective.
class EdgeAttention {
 public:
  // The backward pass reads them again, but for GAT's destination terms.
  struct Inputs {
    MatrixId values;
    MatrixId source_terms;
    MatrixId destination_terms;
    FloatRange vectors;
    Dropout dropout;
  };

  struct Gradients {
    WrittenRows values;
    MatrixId destination_terms;
    // For GAT that of the source terms, and for GATv2 each vertex's part of the vectors'.
    MatrixId side;
    MatrixId room;  // It is as wide as the statistics.
  };

  EdgeAttention(EdgeGraph& graph, const AttentionUse& use);

  void forward(const Inputs& inputs, MatrixId output);
  void backward(MatrixId output_gradient, const Gradients& found);

 private:
  // One of a step's two results, which it may lack.
  struct Result {
    GatheredRows* rows = nullptr;
    WrittenRows owned;
  };

  struct Backward {
    SharedRows output_gradient;
    SharedRows statistics;
    GatheredRows values;
    GatheredRows side;
  };

  // Takes the step on every block, and sends the replicas' results.
  void walk(AttentionStep step, const Result& result, const Result& side);
  void sum(AttentionStep step, const Result& result, const Result& side);

  EdgeGraph& graph_;
  AttentionUse use_;
  Inputs inputs_;
  Matrix statistics_;
  SharedRows values_;
  std::optional<SharedRows> source_terms_;
  SharedRows destination_terms_;
  GatheredRows wide_rows_;  // These two are at the destinations.
  GatheredRows head_rows_;
  std::optional<Backward> backward_;
};

}  // namespace halognn
