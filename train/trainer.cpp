#include "train/trainer.h"

#include <array>

namespace halognn {
namespace {

std::vector<std::int64_t> training_labels(const NodeData& nodes) {
  std::vector<std::int64_t> labels(nodes.size(), unlabelled);
  for (Count row = 0; row < nodes.size(); ++row) {
    if (nodes.is_in(Split::train, row)) labels[row] = nodes.labels[row];
  }
  return labels;
}

std::optional<double> accuracy(Count correct, Count total) {
  return total == 0 ? std::nullopt : std::optional(ratio(correct, total));
}

}  // namespace

Trainer::Trainer(Device& device, Communicator& ranks, Shard shard, const Architecture& architecture,
                 const Regularisation& regularisation, const OptimiserOptions& optimiser)
    : device_(device),
      ranks_(ranks),
      optimiser_(optimiser),
      model_(device, ranks, std::move(shard), architecture, regularisation),
      gradients_and_loss_(weight_count(architecture) + 1),
      training_labels_(device.integers(training_labels(model_.nodes()))),
      first_moments_(device.floats(std::vector<float>(gradients().size()))),
      second_moments_(device.floats(std::vector<float>(gradients().size()))) {}

void Trainer::start(const std::vector<float>& weights) {
  device_.upload(model_.network().weights(), weights);
  model_.network().prepare();
}

double Trainer::find_gradients(Count epoch) {
  Network& network = model_.network();
  network.forward({.training = true, .epoch = epoch});
  const auto share = static_cast<float>(ratio(1, model_.dataset().train));
  device_.submit(op::CrossEntropy{network.logits(), training_labels_, share, network.loss()});
  network.backward();
  device_.download(network.gradients(), gradients_and_loss_);
  if (ranks_.size() > 1) {
    ranks_.start_sum(gradients_and_loss_).wait();
    device_.upload(network.gradients(), gradients_and_loss_);
  }
  return gradients_and_loss_.back();
}

void Trainer::step(Count epoch) {
  const Network& network = model_.network();
  device_.submit(op::AdamStep{
      AdamCoefficients::for_step(epoch, optimiser_.learning_rate, optimiser_.weight_decay),
      network.gradients(), first_moments_, second_moments_, network.weights()});
}

Scores Trainer::evaluate() {
  const std::vector<std::int64_t> predicted = model_.classify().classes;
  const NodeData& nodes = model_.nodes();
  std::array<Count, 2> correct{};
  for (Count row = 0; row < nodes.size(); ++row) {
    if (predicted[row] != nodes.labels[row]) continue;
    if (nodes.is_in(Split::valid, row)) ++correct[0];
    if (nodes.is_in(Split::test, row)) ++correct[1];
  }
  ranks_.sum(correct);
  return {accuracy(correct[0], model_.dataset().valid),
          accuracy(correct[1], model_.dataset().test)};
}

std::vector<float> Trainer::weights() {
  std::vector<float> weights(gradients().size());
  device_.download(model_.network().weights(), weights);
  return weights;
}

}  // namespace halognn
