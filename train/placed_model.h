// A model, planned and placed on one rank's shard. Training and prediction both run it.
#pragma once

#include <optional>

#include "program/runner.h"
#include "tasks/task.h"
#include "train/label_input.h"

namespace halognn {

struct Regularisation {
  float input_dropout = 0;
  std::uint64_t seed = 0;
  float hidden_share = 0;          // Of the training links, in each epoch.
  std::optional<Count> negatives;  // For each training link, unless the data gives them.
};

struct ModelUse {
  std::optional<Regularisation> training;  // Without it the model only predicts.
  ExchangeOptions exchange;
  bool infers = true;
  bool gives_embeddings = false;
  TargetScaling target_scaling;  // A regression needs it if its labels are inputs.
};

// Each has an entry, or a row, for every vertex or pair of an exact pass.
struct Inferred {
  std::vector<std::int64_t> classes;  // Links have none.
  std::vector<float> probabilities;   // NaN where the logits overflowed.
  std::vector<float> logits;          // Empty unless they were asked for, or are links' scores.
  std::vector<float> embeddings;      // For every vertex, if they were asked for.

  // One number for each row, whatever was asked for.
  [[nodiscard]] const std::vector<float>& scores() const {
    return classes.empty() ? logits : probabilities;
  }
  // The first row that is not finite, if there is one.
  [[nodiscard]] std::optional<Count> first_overflow() const;
};

struct InferOptions {
  bool gives_logits = false;
  bool fits_statistics = false;   // Batch norm measures the graph, and keeps what it finds.
  LogitsReader reader;            // It sees the logits while they are on the device.
  bool gives_embeddings = false;  // The model's use must have asked for them.
};

class PlacedModel {
 public:
  // Collective.
  PlacedModel(PlacedGraph& graph, const Architecture& architecture, const ModelUse& use = {});

  [[nodiscard]] PlacedGraph& graph() const { return graph_; }
  [[nodiscard]] Runner& runner() { return *runner_; }
  [[nodiscard]] const Runner& runner() const { return *runner_; }
  // Null unless the model reads labels.
  [[nodiscard]] LabelInput* labels() { return labels_ ? &*labels_ : nullptr; }
  [[nodiscard]] std::string plan_text() const { return to_text(runner_->plans(), bytes_); }
  // The examples that the logits of a training pass have rows for, and those of an exact one.
  [[nodiscard]] LossRows trained_rows();
  [[nodiscard]] std::vector<LocalId> inferred_rows();

  // Collective. Runs an exact pass without dropout. If the model trains, the results are right only
  // at the validation and test examples.
  Inferred infer(const InferOptions& options = {});
  // They refer to the result, and to this model.
  [[nodiscard]] Outputs outputs_of(const Inferred& inferred);

 private:
  Plans plan(const Architecture& architecture, const ModelUse& use, DistributedGraph& routes,
             const std::map<Goal, PairPlan>& pairs);
  [[nodiscard]] const Program& program() const { return runner_->plans().program; }
  // It is null for all of the examples.
  [[nodiscard]] const std::vector<LocalId>* list_of(const Vertices& set);
  [[nodiscard]] std::vector<LocalId> members_of(const Vertices& set);
  void give_inputs(const Architecture& architecture, const std::map<Value, SumRule>& first_sums);
  void require_room(const Architecture& architecture, double bytes) const;

  PlacedGraph& graph_;
  PlannedBytes bytes_;
  Vertices trained_;
  Vertices inferred_;
  Count inferred_size_ = 0;
  std::optional<LabelInput> labels_;
  std::optional<Runner> runner_;
  Integers classes_;
  Floats probabilities_;
  Floats largest_logits_;
};

// The use of a graph that serves this one model, which only predicts unless it has an `exchange`.
inline PlacedGraph::Use use_by(const Architecture& architecture,
                               const std::optional<ExchangeOptions>& exchange = {},
                               const Regularisation& regularisation = {}) {
  return {{exchange.has_value(), exchange && exchange->mode != ExchangeMode::exact,
           regularisation.hidden_share > 0},
          architecture.feature_weights,
          false,
          architecture.decoder.of_links};
}

}  // namespace halognn
