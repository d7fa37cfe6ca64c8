// One rank's side of training: the gradient of an epoch, the step, and evaluation.
#pragma once

#include <optional>

#include "base/stopwatch.h"
#include "train/costs.h"
#include "train/objective.h"
#include "train/scores.h"
#include "train/sharded_model.h"

namespace halognn {

struct OptimiserOptions {
  double learning_rate = 0.01;
  double weight_decay = 0;
};

class Trainer {
 public:
  // Collective, as are find_gradients() and evaluate().
  Trainer(Device& device, Communicator& ranks, Shard shard, const Architecture& architecture,
          const Regularisation& regularisation, const OptimiserOptions& optimiser,
          const ExchangeOptions& exchange = {}, const ClassWeights& class_weights = {});

  // Weights and gradients are this rank's, as in model/local_weights.h.
  void set_weights(const std::vector<float>& weights) { model_.network().set_weights(weights); }
  // Returns the mean loss of the training vertices. Epochs count from 1.
  double find_gradients(Count epoch);
  // Nothing if a node's output is not finite. With `fits_statistics`, batch norm first takes the
  // true ones of these weights.
  std::optional<Evaluation> evaluate(bool ranked = false, bool fits_statistics = false);
  [[nodiscard]] bool has_batch_norm() const { return has_batch_norm_; }
  [[nodiscard]] std::optional<Count> positive_class() const { return positive_class_; }

  void step(Count epoch);

  // Summed over all ranks, and before weight decay.
  [[nodiscard]] std::span<const float> gradients() const {
    return std::span(gradients_and_loss_).first(gradients_and_loss_.size() - 1);
  }
  [[nodiscard]] std::vector<float> weights() { return model_.network().weights(); }
  // Adam's two, each laid out as the weights are.
  [[nodiscard]] std::vector<float> moments(int order);
  void set_moments(int order, std::span<const float> moments);
  // Since the trainer was made.
  [[nodiscard]] Costs costs() const;
  [[nodiscard]] Device& device() { return device_; }
  [[nodiscard]] ShardedModel& model() { return model_; }

 private:
  // It takes the place of the logits.
  double validation_loss();

  Stopwatch clock_;
  Device& device_;
  Communicator& ranks_;
  OptimiserOptions optimiser_;
  ShardedModel model_;
  std::vector<float> gradients_and_loss_;
  std::optional<Objective> objective_;
  std::optional<Objective> validation_objective_;
  bool has_batch_norm_;
  std::optional<Count> positive_class_;
  Floats first_moments_;
  Floats second_moments_;
};

}  // namespace halognn
