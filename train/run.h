// One rank's side of one training run: the gradient of an epoch, the step, and evaluation.
#pragma once

#include <optional>

#include "base/stopwatch.h"
#include "tasks/score_sheet.h"
#include "train/costs.h"
#include "train/placed_model.h"

namespace halognn {

struct OptimiserOptions {
  double learning_rate = 0.01;
  double weight_decay = 0;
  double largest_norm = 0;  // Of the gradient, or 0 for no limit.
};

struct RunSettings {
  Regularisation regularisation;
  OptimiserOptions optimiser;
  ExchangeOptions exchange;
  LossOptions loss;
  bool evaluates = true;  // An exact pass has no dropout, so its packed values take more memory.
  std::string metric;     // If it is empty, the task chooses.
  TargetScaling target_scaling;  // If it is empty, the training examples give it.
};

// The graph that a run trains on, and the whole one if that is another and the run scores it.
class RunGraphs {
 public:
  // Collective.
  RunGraphs(Device& device, Communicator& ranks, Shard shard, std::optional<Shard> snapshot,
            const Architecture& architecture, const RunSettings& settings)
      : trained(device, ranks, std::move(snapshot ? *snapshot : shard),
                use_by(architecture, settings.exchange, settings.regularisation)) {
    if (snapshot && settings.evaluates)
      whole_.emplace(device, ranks, std::move(shard), use_by(architecture));
  }

  [[nodiscard]] PlacedGraph* whole() { return whole_ ? &*whole_ : nullptr; }

  PlacedGraph trained;

 private:
  std::optional<PlacedGraph> whole_;
};

class Run {
 public:
  // Collective, as are find_gradients(), step(), evaluate(), report() and can_go_on().
  // If `whole` is given, `graph` is the part of it that training sees, and the scores are its own.
  Run(PlacedGraph& graph, const Architecture& architecture, const RunSettings& settings,
      PlacedGraph* whole = nullptr);

  // Weights and gradients are this rank's, as in model/local_weights.h.
  void set_weights(const std::vector<float>& weights) { model_.runner().set_weights(weights); }
  // Returns the mean loss of the training examples. Epochs count from 1.
  // `beside_sum` runs as the ranks start their last sum, so that what it sends takes no time of its
  // own.
  double find_gradients(
      Count epoch, const std::function<void()>& beside_sum = [] {});
  // Returns nothing if a node's output is not finite. With `fits_statistics`, batch norm first
  // measures the statistics that these weights give.
  std::optional<Evaluation> evaluate(bool ranked = false, bool fits_statistics = false);
  std::optional<ScoreSheet> report(bool ranked);
  // Whether a pass with the weights that this epoch has left stays finite.
  bool can_go_on(Count epoch);
  [[nodiscard]] bool has_batch_norm() const { return has_batch_norm_; }
  [[nodiscard]] std::optional<Count> positive_class() const { return detail_.positive_class; }
  [[nodiscard]] const TargetScaling& target_scaling() const { return target_scaling_; }

  void step(Count epoch);

  // They are summed over all ranks, and have no weight decay yet.
  [[nodiscard]] std::vector<float> gradients();
  [[nodiscard]] std::vector<float> weights() { return model_.runner().weights(); }
  // Adam's first or second moments, which are laid out as the weights are.
  [[nodiscard]] std::vector<float> moments(int order);
  void set_moments(int order, std::span<const float> moments);
  // They only grow, so the difference of two calls gives the costs between them.
  [[nodiscard]] Costs costs() const;
  [[nodiscard]] Workload workload() const;
  [[nodiscard]] PlacedGraph& graph() const { return model_.graph(); }
  [[nodiscard]] PlacedModel& model() { return model_; }

 private:
  [[nodiscard]] TaskData data_of(const PlacedModel& model) const {
    return {ranks_, model.graph().dataset(), model.graph().local(), target_scaling_};
  }
  [[nodiscard]] PlacedModel& scored() { return whole_ ? *whole_ : model_; }
  void open_validation(Count columns);
  // Collective. Shows the model this epoch's labels, and takes the loss over the others.
  void draw_labels(LabelInput& labels, Count epoch);
  // Collective. As torch.nn.utils.clip_grad_norm_.
  void clip_gradients();
  double train_with_host_sums(Count epoch, const std::function<void(MatrixId)>& find_loss,
                              const std::function<void()>& beside_sum);
  // Collective. Returns nothing unless every rank's outputs are finite.
  std::optional<Inferred> infer(bool ranked, bool fits_statistics);
  // It overwrites the validation logits.
  double validation_loss();

  Stopwatch clock_;
  Device& device_;
  Communicator& ranks_;
  const Task& task_;
  OptimiserOptions optimiser_;
  LossOptions loss_options_;
  std::uint64_t seed_;
  ScoreDetail detail_;
  TargetScaling target_scaling_;
  Architecture architecture_;
  PlacedModel model_;
  std::optional<PlacedModel> whole_;
  std::vector<float> gradients_and_loss_;  // The ranks add them up here.
  Loss training_loss_;
  Loss validation_loss_;
  Integers validation_rows_;
  Matrix validation_logits_;
  bool evaluates_;
  bool has_batch_norm_;
  Floats first_moments_;
  Floats second_moments_;
};

}  // namespace halognn
