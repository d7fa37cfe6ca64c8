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

struct ModelUse {
  std::optional<Regularisation> training;  // Without it the model only predicts.
  ExchangeOptions exchange;
  bool classifies = true;
  bool gives_embeddings = false;
};

// Each has an entry, or a row, for every vertex that was classified.
struct Classification {
  std::vector<std::int64_t> classes;
  std::vector<float> probabilities;  // NaN where the logits overflowed.
  std::vector<float> logits;         // Empty unless they were asked for.
};

struct ClassifyOptions {
  bool gives_logits = false;
  bool fits_statistics = false;  // Batch norm measures the graph, and keeps what it finds.
  LogitsReader reader;           // It sees the logits while they are on the device.
};

class PlacedModel {
 public:
  // Collective.
  PlacedModel(PlacedGraph& graph, const Architecture& architecture, const ModelUse& use = {});

  [[nodiscard]] PlacedGraph& graph() const { return graph_; }
  [[nodiscard]] Runner& runner() { return *runner_; }
  [[nodiscard]] std::string plan_text() const { return to_text(runner_->plans(), bytes_); }
  // The vertices that the logits have rows for, in a training pass and in an exact one.
  [[nodiscard]] const Vertices& trained() const { return trained_; }
  [[nodiscard]] const Vertices& classified() const { return classified_; }

  // Collective. Runs an exact pass without dropout. If the model trains, the results are right only
  // at the validation and test vertices.
  Classification classify(const ClassifyOptions& options = {});
  // Those of this rank's vertices, from that pass.
  [[nodiscard]] std::vector<float> embeddings() const;

 private:
  Plans plan(const Architecture& architecture, const ModelUse& use, DistributedGraph& routes);
  void give_inputs(const Architecture& architecture, const std::map<Value, SumRule>& first_sums);
  void require_room(const Architecture& architecture, double bytes) const;

  PlacedGraph& graph_;
  PlannedBytes bytes_;
  Vertices trained_;
  Vertices classified_;
  std::optional<Runner> runner_;
  Integers classes_;
  Floats probabilities_;
  Floats largest_logits_;
};

// The use of a graph that serves this one model, which only predicts unless it has an `exchange`.
inline PlacedGraph::Use use_by(const Architecture& architecture,
                               const std::optional<ExchangeOptions>& exchange = {}) {
  return {{exchange.has_value(), exchange && exchange->mode != ExchangeMode::exact},
          architecture.feature_weights};
}

}  // namespace halognn
