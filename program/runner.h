// Holds a model's buffers on one rank, and runs its plans.
#pragma once

#include "program/step_context.h"

namespace halognn {

// Weights are in the layout of model/local_weights.h. To start, keep() the inputs, and call
// open_setup(), run_setup() and open() in turn. The setup's memory is freed before open().
class Runner {
 public:
  // The graph must have planned the plans' reaches. It and the rows must outlive the runner.
  Runner(DistributedGraph& graph, Plans plans, std::span<const GlobalId> dataset_rows,
         std::uint64_t seed);

  [[nodiscard]] const Plans& plans() const { return plans_; }

  void keep(Value value, const Matrix& matrix) { context_.kept[value] = matrix; }
  [[nodiscard]] Matrix kept(Value value) const { return context_.kept.at(value); }
  // A program with a decoder needs those of each of its goals.
  [[nodiscard]] std::map<Goal, PairGraph>& pairs() { return context_.pairs; }
  void open_setup() { open_plans({&plans_.setup}, plans_.setup_slots); }
  // Collective.
  void run_setup();
  // The parameters have this rank's shapes and offsets.
  void open(const std::vector<Parameter>& parameters);

  void set_weights(std::span<const float> weights);
  [[nodiscard]] std::vector<float> weights() const;
  [[nodiscard]] Count weight_count() const { return learnt_count_ + state_count_; }

  // Collective. Sets this rank's share of gradients(). `find_loss` replaces the logits by their
  // gradient. Before the first layer's turn, `later_layers_done` gets the range that is final.
  void train(Count epoch, std::function<void(MatrixId)> find_loss,
             const std::function<void(const FloatRange&)>& later_layers_done);
  // Collective. With `fits_statistics`, batch norm measures the graph and keeps what it finds.
  void run_exact(LogitsReader read_logits, bool fits_statistics = false);
  // From that pass. They must have been planned, and need more than one layer.
  [[nodiscard]] MatrixId embeddings() const;

  // The weights that have gradients. This rank's learned rows come first, and then the shared ones.
  [[nodiscard]] FloatRange learnt() const { return {learnt_, 0, learnt_count_}; }
  [[nodiscard]] Count own_weights() const { return own_weights_; }
  // It is one longer than learnt(). The loss rides at the end, so that one message sums both.
  [[nodiscard]] FloatsId gradients() const { return gradients_; }
  [[nodiscard]] FloatRange loss() const { return {gradients_, learnt_count_, 1}; }

  // They are in the order in which checkpoints store their rows.
  [[nodiscard]] std::vector<StaleSum*> stale_sums() const;
  // No pass reads what an earlier one left in them.
  [[nodiscard]] const std::vector<Matrix>& slots() const { return context_.slots; }

 private:
  void open_plans(const std::vector<const Plan*>& plans, const std::vector<Count>& slots);
  void bind_weights(const std::vector<Parameter>& parameters);
  void run(const Plan& plan, const Pass& pass);

  Plans plans_;
  StepContext context_;
  Count own_weights_ = 0;
  Count first_layer_end_ = 0;
  Count learnt_count_ = 0;
  Count state_count_ = 0;
  Floats learnt_;
  Floats state_;
  Floats gradients_;
  std::vector<Floats> derived_;
};

}  // namespace halognn
