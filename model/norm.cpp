// Layer norm on each vertex, and batch norm over all vertices of all ranks, as in PyTorch. An
// epoch is one step, so running averages would lag far behind: a pass of its own sets them instead.
#include "model/stages.h"

namespace halognn {
namespace {

// PyG wraps PyTorch's batch norm.
std::string module_of(Norm norm) { return norm == Norm::batch ? "module." : ""; }

class NormStage final : public Layer {
 public:
  explicit NormStage(const LayerContext& context)
      : context_(context),
        width_(context.outputs),
        by_row_(context.spec.norm == Norm::layer),
        means_(context.new_floats(width_)),
        variances_(context.new_floats(width_)),
        gradient_means_(context.new_floats(2 * width_)),
        one_(context.device.floats({1})) {
    context_.prefix += module_of(context.spec.norm);
  }

  void forward(const Pass& pass, op::Epilogue epilogue) override {
    pass_ = {.by_row = by_row_,
             .input = context_.input,
             .output = context_.output,
             .weight = context_.parameter("weight").values,
             .bias = context_.parameter("bias").values,
             .activation = epilogue.activation,
             .dataset_rows = epilogue.dataset_rows};
    if (!by_row_) {
      pass_.means = context_.parameter("running_mean").values;
      pass_.variances = context_.parameter("running_var").values;
      if (pass.training || pass.fits_statistics) use_batch_statistics(pass.fits_statistics);
    }
    take(NormStep::normalise);
  }

  void backward(float /*relu_scale*/) override {
    Device& device = context_.device;
    const FloatRange sums = context_.parameter("bias").gradient;
    const FloatRange products = context_.parameter("weight").gradient;
    device.submit(op::SumColumns{context_.output, sums});
    take(NormStep::weight_gradient, products);
    if (!by_row_) {
      pass_.mean_gradients = {gradient_means_, 0, width_};
      pass_.mean_products = {gradient_means_, width_, width_};
      device.submit(op::Blend{sums, pass_.mean_gradients, width_});
      device.submit(op::Blend{products, pass_.mean_products, width_});
      context_.graph.average(gradient_means_, 2 * width_);
    }
    take(NormStep::input_gradient);
  }

 private:
  void take(NormStep step, const FloatRange& sums = {}) {
    pass_.step = step;
    pass_.sums = sums;
    context_.device.submit(pass_);
  }

  // The variance is taken about the mean, in a second round, so that a large mean costs no digits.
  void use_batch_statistics(bool keeps) {
    Device& device = context_.device;
    const FloatRange kept_means = std::exchange(pass_.means, {means_, 0, width_});
    const FloatRange kept_variances = std::exchange(pass_.variances, {variances_, 0, width_});
    device.submit(op::SumColumns{context_.input, pass_.means});
    context_.graph.average(means_, width_);
    take(NormStep::sum_squares, pass_.variances);
    context_.graph.average(variances_, width_);
    if (!keeps) {
      return device.submit(
          op::Blend{{one_, 0, 1}, context_.parameter("num_batches_tracked").values, 1, 1, 1});
    }
    device.submit(op::Blend{pass_.means, kept_means, width_});
    device.submit(op::Blend{pass_.variances, kept_variances, width_});
  }

  LayerContext context_;
  Count width_;
  bool by_row_;
  Floats means_;
  Floats variances_;
  Floats gradient_means_;
  Floats one_;
  op::Norm pass_;
};

}  // namespace

std::vector<Parameter> norm_parameters(const LayerShape& shape, const std::string& prefix) {
  if (shape.spec.norm == Norm::none) return {};
  using enum Parameter::Role;
  const std::string module = prefix + module_of(shape.spec.norm);
  const auto constant = [&](const char* name, double value, Parameter::Role role) {
    return Parameter{
        .name = module + name, .shape = {shape.outputs}, .initial_centre = value, .role = role};
  };
  std::vector parameters{constant("weight", 1, shared), constant("bias", 0, shared)};
  if (shape.spec.norm == Norm::layer) return parameters;
  parameters.insert(parameters.end(), {constant("running_mean", 0, state),
                                       constant("running_var", 1, state),
                                       {.name = module + "num_batches_tracked", .role = counter}});
  return parameters;
}

std::unique_ptr<Layer> make_norm(const LayerContext& context) {
  return std::make_unique<NormStage>(context);
}

}  // namespace halognn
