#include "program/runner.h"

#include "device/buffer_bytes.h"

namespace halognn {

Runner::Runner(DistributedGraph& graph, Plans plans, std::span<const GlobalId> dataset_rows,
               std::uint64_t seed)
    : plans_(std::move(plans)), context_{graph.device(), graph, seed, dataset_rows} {}

void Runner::open_plans(const std::vector<const Plan*>& plans, const std::vector<Count>& slots) {
  const Count line_bytes = matrix_bytes(1, line_columns, context_.device.precision());
  for (const Count bytes : slots)
    context_.slots.push_back(
        context_.device.zero_matrix(divide_up(bytes, line_bytes), line_columns));
  for (const Plan* plan : plans) {
    for (const auto& opening : plan->openings) opening(context_);
  }
}

void Runner::run_setup() {
  run(plans_.setup, {});
  for (const auto& [value, buffer] : plans_.setup.results)
    keep(value, context_.matrix_of(plans_.setup, buffer));
  std::erase_if(context_.kept, [&](const auto& kept) {
    return !std::ranges::binary_search(plans_.kept, kept.first);
  });
  context_.slots.clear();
  context_.nodes.clear();
  context_.sums.clear();
}

void Runner::open(const std::vector<Parameter>& parameters) {
  bind_weights(parameters);
  open_plans({&plans_.training, &plans_.exact}, plans_.slots);
}

void Runner::bind_weights(const std::vector<Parameter>& parameters) {
  Device& device = context_.device;
  for (const Parameter& parameter : parameters) {
    const bool is_own = parameter.role == Parameter::Role::per_node;
    (parameter.is_learnt() ? learnt_count_ : state_count_) += parameter.size();
    if (is_own) own_weights_ = learnt_count_;
    if (is_own || parameter.layer == 0)
      first_layer_end_ += parameter.is_learnt() ? parameter.size() : 0;
  }
  const bool trains = !plans_.training.steps.empty();
  learnt_ = device.floats(std::vector<float>(learnt_count_));
  state_ = device.floats(std::vector<float>(state_count_));
  if (trains) gradients_ = device.floats(std::vector<float>(learnt_count_ + 1));

  std::map<std::string, BoundWeights> by_name;
  for (const Parameter& parameter : parameters) {
    const Count offset = parameter.offset;
    const Count size = parameter.size();
    by_name[parameter.name] =
        parameter.is_learnt() ? BoundWeights{{learnt_, offset, size}, {gradients_, offset, size}}
                              : BoundWeights{{state_, offset - learnt_count_, size}};
  }
  for (const Parameter& parameter : plans_.program.parameters)
    context_.parameters.push_back(by_name.at(parameter.name));
  for (const DerivedWeights& how : plans_.program.derived) {
    const Count size = how.size(context_.values(how.source).size);
    const FloatsId both =
        derived_.emplace_back(device.floats(std::vector<float>(trains ? 2 * size : size)));
    context_.derived.push_back({{both, 0, size}, {both, size, size}});
  }
}

void Runner::set_weights(std::span<const float> weights) {
  context_.device.upload(learnt_, weights.first(learnt_count_));
  context_.device.upload(state_, weights.subspan(learnt_count_));
}

std::vector<float> Runner::weights() const {
  std::vector<float> weights(weight_count());
  context_.device.download(learnt(), std::span(weights).first(learnt_count_));
  context_.device.download(FloatRange{state_, 0, state_count_},
                           std::span(weights).last(state_count_));
  return weights;
}

void Runner::run(const Plan& plan, const Pass& pass) {
  context_.plan = &plan;
  context_.pass = pass;
  for (const Step& step : plan.steps) {
    const Trace::Span span(context_.graph.ranks().trace(), Trace::Kind::step, step.text);
    context_.step = &step;
    for (const BufferId id : step.starts) {
      const PlannedBuffer& buffer = plan.buffers[id.index];
      context_.submit(
          op::Reshape{context_[id], buffer.row_count, buffer.width, buffer.density.has_value()});
    }
    step.run(context_);
  }
}

void Runner::train(Count epoch, std::function<void(MatrixId)> find_loss,
                   const std::function<void(const FloatRange&)>& later_layers_done) {
  context_.find_loss = std::move(find_loss);
  context_.later_layers_done = [this, later_layers_done] {
    later_layers_done({gradients_, first_layer_end_, learnt_count_ + 1 - first_layer_end_});
  };
  run(plans_.training, {.training = true, .epoch = epoch});
}

void Runner::run_exact(LogitsReader read_logits, bool fits_statistics) {
  if (plans_.exact.steps.empty()) throw std::logic_error("the run was planned without evaluation");
  context_.read_logits = std::move(read_logits);
  run(plans_.exact, {.fits_statistics = fits_statistics});
}

MatrixId Runner::embeddings() const {
  const BufferId buffer = plans_.exact.result(plans_.program.embeddings());
  return buffer ? context_.matrix_of(plans_.exact, buffer).id() : MatrixId{};
}

std::vector<StaleSum*> Runner::stale_sums() const {
  std::vector<StaleSum*> all;
  for (const auto& [key, sum] : context_.sums) {
    if (sum.stale) all.push_back(sum.stale.get());
  }
  return all;
}

}  // namespace halognn
