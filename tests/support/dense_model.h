// The models as textbook formulas: whole graph, dense matrices, double precision, one thread.
// It shares only the dropout bits and the order of the parameters with the product. It aggregates
// on the same side of each weight matrix, since that matters once an exchange is approximate.
#pragma once

#include <vector>

#include "tests/support/graphs.h"
#include "train/placed_model.h"

namespace halognn {

struct DenseTable {
  Count rows = 0;
  Count columns = 0;
  std::vector<double> cells = std::vector<double>(rows * columns);

  double& operator()(Count row, Count column) { return cells[row * columns + column]; }
  double operator()(Count row, Count column) const { return cells[row * columns + column]; }
};

DenseTable operator*(const DenseTable& left, const DenseTable& right);
DenseTable operator+(DenseTable left, const DenseTable& right);
DenseTable transpose(const DenseTable& table);
DenseTable feature_table(const NodeData& nodes);

struct DenseResult {
  double loss = 0;
  std::vector<double> gradients;
  // A ReLU's input is within float32 rounding of zero, so either of its slopes is right.
  bool on_a_kink = false;
};

class DenseModel {
 public:
  DenseModel(const WholeDataset& dataset, const Architecture& architecture,
             const Regularisation& regularisation);
  virtual ~DenseModel() = default;

  DenseResult run_epoch(const std::vector<float>& weights, Count epoch);

 protected:
  // The normalised adjacency matrix, with the model's loops.
  [[nodiscard]] const DenseTable& adjacency() const { return adjacency_; }
  virtual DenseTable aggregate(Count /*layer*/, Count /*epoch*/, const DenseTable& values) {
    return adjacency_ * values;
  }
  virtual DenseTable aggregate_back(Count /*layer*/, Count /*epoch*/, const DenseTable& gradient) {
    return transpose(adjacency_) * gradient;
  }

 private:
  [[nodiscard]] DenseTable dropout_factors(Count site, Count epoch, Count columns) const;
  [[nodiscard]] bool caches_input() const;
  [[nodiscard]] bool aggregates_first(Count layer) const;
  // Replaces the logits by the loss's gradient.
  double loss_of(DenseTable& logits) const;

  const WholeDataset& dataset_;
  Architecture architecture_;
  Regularisation regularisation_;
  DenseTable adjacency_;
};

}  // namespace halognn
