#include "train/run.h"

#include <array>
#include <cmath>

#include "model/local_weights.h"

namespace halognn {
namespace {

// Batch norm measures the graph in it. A delayed run cannot try a training pass without effect.
bool needs_exact_pass(const Architecture& architecture, const RunSettings& settings,
                      bool has_whole) {
  return has_batch_norm(architecture) ||
         (!has_whole && (settings.evaluates || settings.exchange.keeps_rows()));
}

// Collective.
TargetScaling scaling_for(const PlacedGraph& graph, const RunSettings& settings) {
  if (!settings.target_scaling.means.empty()) return settings.target_scaling;
  const TaskData data{graph.ranks(), graph.dataset(), graph.local(), settings.target_scaling};
  return moments_of(graph.ranks(), data.examples(), Split::train).scaling();
}

}  // namespace

Run::Run(PlacedGraph& graph, const Architecture& architecture, const RunSettings& settings,
         PlacedGraph* whole)
    : device_(graph.device()),
      ranks_(graph.ranks()),
      task_(task_of(graph.dataset())),
      optimiser_(settings.optimiser),
      loss_options_(settings.loss),
      seed_(settings.regularisation.seed),
      detail_{settings.metric.empty() ? task_.default_metric(graph.dataset())
                                      : find_metric(settings.metric)},
      target_scaling_(scaling_for(graph, settings)),
      architecture_(architecture),
      model_(graph, architecture,
             {settings.regularisation, settings.exchange,
              needs_exact_pass(architecture, settings, whole != nullptr),
              detail_.metric.recommends && settings.evaluates, target_scaling_}),
      gradients_and_loss_(ranks_.size() > 1 ? model_.runner().learnt().size + 1 : 0),
      evaluates_(settings.evaluates),
      has_batch_norm_(halognn::has_batch_norm(architecture)) {
  if (whole != nullptr)
    whole_.emplace(*whole, architecture, ModelUse{.target_scaling = target_scaling_});
  const TaskData trained = data_of(model_);
  detail_.positive_class = task_.positive_class(trained);
  training_loss_ = task_.loss(device_, trained, model_.trained_rows(), settings.loss);
  if (settings.evaluates && graph.dataset().valid > 0 && !architecture.decoder.of_links)
    open_validation(architecture.outputs());
  ranks_.together([&] {
    first_moments_ = device_.floats(std::vector<float>(model_.runner().learnt().size));
    second_moments_ = device_.floats(std::vector<float>(model_.runner().learnt().size));
    device_.wait();
  });
}

void Run::open_validation(Count columns) {
  const TaskData data = data_of(scored());
  LossRows rows{.split = Split::valid, .columns = columns};
  ranks_.together([&] {
    const std::vector<LocalId> all = scored().inferred_rows();
    std::vector<std::int64_t> places;
    for (Count place = 0; place < std::ssize(all); ++place) {
      if (!data.examples().is_in(Split::valid, all[place])) continue;
      rows.examples.push_back(all[place]);
      places.push_back(place);
    }
    validation_rows_ = device_.integers(std::move(places));
    validation_logits_ = device_.zero_matrix(std::ssize(rows.examples), columns);
  });
  validation_loss_ = task_.loss(device_, data, rows, loss_options_);
}

void Run::draw_labels(LabelInput& labels, Count epoch) {
  const LocalGraph& marked = labels.show_some(architecture_.additions.label_input,
                                              derive_key(seed_, SeedUse::shown_labels, epoch));
  LossRows rows = model_.trained_rows();
  rows.split = Split::asked;
  training_loss_ = task_.loss(device_, {ranks_, graph().dataset(), marked, target_scaling_}, rows,
                              loss_options_);
}

double Run::find_gradients(Count epoch, const std::function<void()>& beside_sum) {
  if (LabelInput* labels = model_.labels()) draw_labels(*labels, epoch);
  Runner& runner = model_.runner();
  const auto find_loss = [&](MatrixId logits) { training_loss_(logits, runner.loss()); };
  const HaloLink& link = graph().routes().link();
  DirectLink* direct = link.direct();
  if (direct == nullptr && ranks_.size() > 1)
    return train_with_host_sums(epoch, find_loss, beside_sum);
  // The later layers' sum travels while the first layer's gradient is computed.
  Count later_start = 0;
  runner.train(epoch, find_loss, [&](const FloatRange& later_layers) {
    if (direct != nullptr) direct->start_sum(later_layers);
    later_start = later_layers.offset;
  });
  if (direct != nullptr) {
    // A learned row's gradient is whole at its owner.
    direct->start_sum(
        {runner.gradients(), runner.own_weights(), later_start - runner.own_weights()});
    direct->wait_for_own_work();
  }
  beside_sum();
  if (direct != nullptr) link.finish_direct("a sum over all ranks");
  float loss = 0;
  device_.download(runner.loss(), std::span(&loss, 1));
  return loss;
}

double Run::train_with_host_sums(Count epoch, const std::function<void(MatrixId)>& find_loss,
                                 const std::function<void()>& beside_sum) {
  Runner& runner = model_.runner();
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
  const Count own = runner.own_weights();
  device_.download(FloatRange{runner.gradients(), 0, own},
                   std::span(gradients_and_loss_).first(own));
  Transfer first_sum = start_sum({runner.gradients(), own, later_start - own});
  beside_sum();
  first_sum.wait();
  later_sum.wait();
  device_.upload(runner.gradients(), gradients_and_loss_);
  return gradients_and_loss_.back();
}

std::vector<float> Run::gradients() {
  const Runner& runner = model_.runner();
  std::vector<float> gradients(runner.learnt().size);
  device_.download(FloatRange{runner.gradients(), 0, runner.learnt().size}, gradients);
  return gradients;
}

// The host finds the norm, so that ranks with different devices have the same bits.
void Run::clip_gradients() {
  const Runner& runner = model_.runner();
  const std::vector<float> all = gradients();
  const auto squares = [](auto first, auto end) {
    return std::accumulate(first, end, 0.0, [](double sum, double at) { return sum + at * at; });
  };
  const auto shared = all.begin() + runner.own_weights();
  const double norm =
      std::sqrt(ranks_.summed({squares(all.begin(), shared)})[0] + squares(shared, all.end()));
  const auto factor = static_cast<float>(optimiser_.largest_norm / (norm + 1e-6));
  const FloatRange range{runner.gradients(), 0, runner.learnt().size};
  if (factor < 1) device_.submit(op::Blend{range, range, range.size, factor});
}

void Run::step(Count epoch) {
  const Trace::Span span(ranks_.trace(), Trace::Kind::step, "Adam's step");
  if (optimiser_.largest_norm > 0) clip_gradients();
  const Runner& runner = model_.runner();
  device_.submit(op::AdamStep{
      AdamCoefficients::for_step(epoch, optimiser_.learning_rate, optimiser_.weight_decay),
      runner.gradients(), first_moments_, second_moments_, runner.learnt().buffer});
}

std::optional<Inferred> Run::infer(bool ranked, bool fits_statistics) {
  const auto take_validation_rows = [&](MatrixId logits, const Columns& columns) {
    if (validation_loss_)
      device_.submit(op::TakeRows{logits, validation_rows_, validation_logits_, columns.first});
  };
  if (whole_) {
    // Batch norm's statistics are weights, so they too come from what training sees.
    if (fits_statistics && has_batch_norm_) model_.infer({.fits_statistics = true});
    whole_->runner().set_weights(widened_weights(architecture_, weights(), graph().dataset_rows(),
                                                 whole_->graph().dataset_rows()));
    fits_statistics = false;
  }
  Inferred inferred =
      scored().infer({task_.scores_logits(ranked), fits_statistics, take_validation_rows,
                      detail_.metric.recommends && evaluates_});
  if (ranks_.any(inferred.first_overflow().has_value())) return std::nullopt;
  return inferred;
}

std::optional<Evaluation> Run::evaluate(bool ranked, bool fits_statistics) {
  const std::optional<Inferred> inferred = infer(ranked, fits_statistics);
  if (!inferred) return std::nullopt;
  const ScoreDetail detail{evaluates_ ? detail_.metric : Metric{}, ranked, detail_.positive_class};
  const Outputs outputs = scored().outputs_of(*inferred);
  Evaluation evaluation{task_.score(data_of(scored()), Split::valid, outputs, detail),
                        task_.score(data_of(scored()), Split::test, outputs, detail)};
  evaluation.valid_loss = evaluation.valid.loss;
  if (evaluation.valid.nodes > 0 && validation_loss_) evaluation.valid_loss = validation_loss();
  return evaluation;
}

std::optional<ScoreSheet> Run::report(bool ranked) {
  const std::optional<Inferred> inferred = infer(ranked, false);
  if (!inferred) return std::nullopt;
  return score_sheet(data_of(scored()), scored().outputs_of(*inferred),
                     {detail_.metric, ranked, detail_.positive_class},
                     {{"valid", Split::valid}, {"test", Split::test}});
}

bool Run::can_go_on(Count epoch) {
  return scored().runner().plans().exact.steps.empty() ? std::isfinite(find_gradients(epoch + 1))
                                                       : infer(false, false).has_value();
}

double Run::validation_loss() {
  const Runner& runner = model_.runner();
  validation_loss_(validation_logits_, runner.loss());
  float share = 0;
  device_.download(runner.loss(), std::span(&share, 1));
  const std::vector<float> shares = ranks_.all_gather(share);
  return std::accumulate(shares.begin(), shares.end(), 0.0);
}

std::vector<float> Run::moments(int order) {
  std::vector<float> moments(model_.runner().weight_count());
  const Count learnt = model_.runner().learnt().size;
  device_.download(FloatRange{order == 1 ? first_moments_ : second_moments_, 0, learnt},
                   std::span(moments).first(learnt));
  return moments;
}

void Run::set_moments(int order, std::span<const float> moments) {
  device_.upload(order == 1 ? first_moments_ : second_moments_,
                 moments.first(model_.runner().learnt().size));
}

Workload Run::workload() const {
  const Plan& plan = model_.runner().plans().training;
  Workload work{.summed = graph().routes().summed_entries()};
  for (const PlannedBuffer& buffer : plan.buffers) work.dense += buffer.row_count * buffer.width;
  return work;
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
