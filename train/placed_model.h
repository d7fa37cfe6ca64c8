// A model, planned and placed on one rank's shard. Training and prediction both run it.
#pragma once

#include <optional>

#include "program/runner.h"
#include "train/placed_graph.h"

namespace halognn {

struct Regularisation {
  float input_dropout = 0;
  std::uint64_t seed = 0;
};

struct Classification {
  std::vector<std::int64_t> classes;
  std::vector<float> probabilities;  // NaN where the logits overflowed.
};

class PlacedModel {
 public:
  // Collective. Without `training` it can only predict.
  PlacedModel(PlacedGraph& graph, const Architecture& architecture,
              const std::optional<Regularisation>& training = {},
              const ExchangeOptions& exchange = {});

  [[nodiscard]] PlacedGraph& graph() const { return graph_; }
  [[nodiscard]] Runner& runner() { return *runner_; }
  [[nodiscard]] std::string plan_text() const {
    return to_text(runner_->plans(), bytes_, graph_.device().precision());
  }

  // Collective. Runs an exact pass without dropout, and leaves its logits in the runner.
  Classification classify(bool fits_statistics = false);
  // The rows of this rank's vertices, from that pass.
  [[nodiscard]] std::vector<float> download(MatrixId matrix, Count columns) const;

 private:
  void give_inputs(const Architecture& architecture, const std::map<Value, SumRule>& first_sums);
  void require_room(const Architecture& architecture, double bytes) const;

  PlacedGraph& graph_;
  PlannedBytes bytes_;
  std::optional<Runner> runner_;
  Integers classes_;
  Floats probabilities_;
};

// The use of a graph that serves this one model, which only predicts unless it has an `exchange`.
inline PlacedGraph::Use use_by(const Architecture& architecture,
                               const std::optional<ExchangeOptions>& exchange = {}) {
  return {{exchange.has_value(), exchange && exchange->mode != ExchangeMode::exact},
          architecture.feature_weights};
}

}  // namespace halognn
