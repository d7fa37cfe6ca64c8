// The training labels as a model's input. A node's row has a column for each of the model's
// outputs, with 1 for its class or for each of its labels, or with its standardised targets. A last
// column is 1. The row of a node whose label is not shown is all zeros.
#pragma once

#include "model/inputs/target_scaling.h"
#include "train/placed_graph.h"

namespace halognn {

class LabelInput {
 public:
  // The graph's labels must be numbered as the model's are, and the graph must outlive this.
  LabelInput(const PlacedGraph& graph, Count outputs, const TargetScaling& scaling);

  // What the passes read.
  [[nodiscard]] const Matrix& shown() const { return shown_; }

  void show_all();
  // Shows a share of the labels, which the key chooses whatever the partition. Returns the graph's
  // labels, with the other training nodes marked as Split::asked.
  const LocalGraph& show_some(float share, std::uint64_t key);

 private:
  void show(const std::vector<float>& factors);

  const PlacedGraph& graph_;
  LocalGraph marked_;
  Matrix all_;
  Matrix shown_;
  Floats factors_;
};

}  // namespace halognn
