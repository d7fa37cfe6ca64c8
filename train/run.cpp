#include "train/run.h"

#include <array>
#include <cmath>

namespace halognn {

Run::Run(PlacedGraph& graph, const Architecture& architecture, const RunSettings& settings)
    : device_(graph.device()),
      ranks_(graph.ranks()),
      task_(task_of(graph.dataset())),
      optimiser_(settings.optimiser),
      model_(graph, architecture, settings.regularisation, settings.exchange),
      gradients_and_loss_(model_.runner().learnt().size + 1),
      has_batch_norm_(halognn::has_batch_norm(architecture)) {
  const auto loss_of = [&](Split split) {
    return task_.loss(device_, ranks_, graph.nodes(), split, architecture.classes(),
                      settings.class_weights);
  };
  positive_class_ = task_.positive_class(ranks_, graph.dataset(), graph.nodes());
  training_loss_ = loss_of(Split::train);
  if (graph.dataset().valid > 0) validation_loss_ = loss_of(Split::valid);
  ranks_.together([&] {
    first_moments_ = device_.floats(std::vector<float>(gradients().size()));
    second_moments_ = device_.floats(std::vector<float>(gradients().size()));
    device_.wait();
  });
}

double Run::find_gradients(Count epoch) {
  Runner& runner = model_.runner();
  const auto find_loss = [&](MatrixId logits) { training_loss_(logits, runner.loss()); };
  if (ranks_.size() == 1) {
    runner.train(epoch, find_loss, [](const FloatRange& /*later_layers*/) {});
    device_.download(FloatRange{runner.gradients(), 0, std::ssize(gradients_and_loss_)},
                     gradients_and_loss_);
    return gradients_and_loss_.back();
  }

  // The later layers' sum travels while the first layer's gradient is computed.
  const auto start_sum = [&](const FloatRange& range) {
    const auto values = std::span(gradients_and_loss_).subspan(range.offset, range.size);
    device_.download(range, values);
    return ranks_.start_sum(values);
  };
  Transfer later_sum;
  Count later_start = 0;
  runner.train(epoch, find_loss, [&](const FloatRange& later_layers) {
    later_sum = start_sum(later_layers);
    later_start = later_layers.offset;
  });
  // A learned row's gradient is whole at its owner.
  const Count own = runner.own_weights();
  device_.download(FloatRange{runner.gradients(), 0, own},
                   std::span(gradients_and_loss_).first(own));
  start_sum({runner.gradients(), own, later_start - own}).wait();
  later_sum.wait();
  device_.upload(runner.gradients(), gradients_and_loss_);
  return gradients_and_loss_.back();
}

void Run::step(Count epoch) {
  const Runner& runner = model_.runner();
  device_.submit(op::AdamStep{
      AdamCoefficients::for_step(epoch, optimiser_.learning_rate, optimiser_.weight_decay),
      runner.gradients(), first_moments_, second_moments_, runner.learnt().buffer});
}

std::optional<Evaluation> Run::evaluate(bool ranked, bool fits_statistics) {
  const Classification predicted = model_.classify(fits_statistics);
  if (ranks_.any(std::ranges::any_of(predicted.probabilities,
                                     [](float value) { return std::isnan(value); })))
    return std::nullopt;

  const Count classes = graph().dataset().classes();
  std::vector<float> logits;
  if (task_.scores_logits(ranked)) logits = model_.download(model_.runner().logits(), classes);
  const auto score = [&](Split split) {
    SplitScores scores =
        task_.score(ranks_, graph().nodes(), split,
                    {classes, predicted.classes, predicted.probabilities, logits}, ranked);
    scores.positive = positive_class_;
    return scores;
  };
  Evaluation evaluation{score(Split::valid), score(Split::test)};
  if (evaluation.valid.nodes > 0) evaluation.valid_loss = validation_loss();
  return evaluation;
}

double Run::validation_loss() {
  const Runner& runner = model_.runner();
  validation_loss_(runner.logits(), runner.loss());
  float share = 0;
  device_.download(runner.loss(), std::span(&share, 1));
  const std::vector<float> shares = ranks_.all_gather(share);
  return std::accumulate(shares.begin(), shares.end(), 0.0);
}

std::vector<float> Run::moments(int order) {
  std::vector<float> moments(model_.runner().weight_count());
  const Count learnt = std::ssize(gradients());
  device_.download(FloatRange{order == 1 ? first_moments_ : second_moments_, 0, learnt},
                   std::span(moments).first(learnt));
  return moments;
}

void Run::set_moments(int order, std::span<const float> moments) {
  device_.upload(order == 1 ? first_moments_ : second_moments_, moments.first(gradients().size()));
}

Costs Run::costs() const {
  Costs costs{.aggregation_seconds = device_.seconds_in(Phase::aggregation),
              .dense_seconds = device_.seconds_in(Phase::dense),
              .packing_seconds = device_.seconds_in(Phase::packing),
              .wait_seconds = ranks_.wait_seconds(),
              .halo_bytes = graph().routes().bytes_sent()};
  costs.seconds = clock_.seconds();  // Last, since the device may have had work to finish.
  return costs;
}

}  // namespace halognn
