#include "model/stages.h"

namespace halognn {
namespace {

class Sequence final : public Layer {
 public:
  Sequence(std::unique_ptr<Layer> first, std::unique_ptr<Layer> second, bool relu_between)
      : first_(std::move(first)), second_(std::move(second)), relu_between_(relu_between) {}

  void prepare() override { first_->prepare(); }
  void forward(const Pass& pass, op::Epilogue epilogue) override {
    first_->forward(pass, {.activation = {relu_between_}});
    second_->forward(pass, epilogue);
  }
  void backward(float relu_scale) override {
    second_->backward(relu_between_ ? 1 : 0);
    first_->backward(relu_scale);
  }

 private:
  std::unique_ptr<Layer> first_;
  std::unique_ptr<Layer> second_;
  bool relu_between_;
};

// Its slope cannot be told from its output, so it keeps its input and draws the dropout again.
class CurveStage final : public Layer {
 public:
  explicit CurveStage(LayerContext context) : context_(std::move(context)) {}

  void forward(const Pass& /*pass*/, op::Epilogue epilogue) override {
    pass_ = {context_.spec.activation,
             false,
             context_.input,
             context_.output,
             epilogue.activation.dropout,
             epilogue.dataset_rows};
    context_.device.submit(pass_);
  }
  void backward(float /*relu_scale*/) override {
    pass_.backward = true;
    context_.device.submit(pass_);
  }

 private:
  LayerContext context_;
  op::Nonlinear pass_;
};

bool needs_curve(const LayerSpec& spec) {
  return spec.activation != Nonlinearity::relu &&
         (spec.activation != Nonlinearity::none || spec.dropout > 0);
}

bool residual_has_weights(const LayerShape& shape) {
  return shape.spec.residual && (shape.first || shape.inputs != shape.outputs ||
                                 find_layer_type(shape.spec.type).projects_residual);
}

class Residual final : public Layer {
 public:
  Residual(const LayerContext& context, std::unique_ptr<Layer> inner)
      : context_(context),
        inner_(std::move(inner)),
        projected_(residual_has_weights(context) ? context.scratch(context.outputs) : Matrix{}),
        skip_gradient_(context.trains && !context.first ? context.new_matrix(context.inputs)
                                                        : Matrix{}) {}

  void prepare() override { inner_->prepare(); }

  void forward(const Pass& pass, op::Epilogue epilogue) override {
    Device& device = context_.device;
    inner_->forward(pass, {});
    if (projected_.id())
      device.submit(op::Linear{{{context_.input, projection().values}}, projected_});
    device.submit(op::CopyColumns{projected_.id() ? projected_ : context_.input, 0, context_.output,
                                  0, context_.outputs, true});
    if (!epilogue.activation.is_identity())
      device.submit(op::Activate{context_.output, context_.output, epilogue});
  }

  void backward(float relu_scale) override {
    Device& device = context_.device;
    if (projected_.id()) {
      device.submit(op::LinearGradient{
          context_.input, {projection().term_for(context_.output)}, skip_gradient_, relu_scale});
    } else {
      device.submit(op::CopyColumns{context_.input, 0, skip_gradient_, 0, context_.inputs});
      pass_gradient_back(device, context_.output, skip_gradient_, context_.inputs, relu_scale);
    }
    inner_->backward(relu_scale);
    if (!context_.first)
      device.submit(op::CopyColumns{skip_gradient_, 0, context_.input, 0, context_.inputs, true});
  }

 private:
  [[nodiscard]] BoundParameter projection() const { return context_.parameter("res.weight"); }

  LayerContext context_;
  std::unique_ptr<Layer> inner_;
  Matrix projected_;
  Matrix skip_gradient_;
};

}  // namespace

std::unique_ptr<Layer> in_sequence(const LayerContext& context, const BuildLayer& first,
                                   const BuildLayer& second, bool relu_between) {
  LayerContext before = context;
  LayerContext after = context;
  before.output = after.input = context.new_matrix(context.outputs);
  after.inputs = context.outputs;
  after.first = after.sparse_input = after.constant_input = false;
  // Ranks must build in one order, which a call's arguments do not have.
  std::unique_ptr<Layer> built = first(before);
  return std::make_unique<Sequence>(std::move(built), second(after), relu_between);
}

std::vector<Parameter> residual_parameters(const LayerShape& shape) {
  if (!residual_has_weights(shape)) return {};
  return {input_weight("res.weight", shape.outputs, shape.inputs,
                       glorot_bound(shape.outputs, shape.inputs))};
}

std::unique_ptr<Layer> with_residual(const LayerContext& context, const BuildLayer& inner) {
  if (!context.spec.residual) return inner(context);
  return std::make_unique<Residual>(context, inner(context));
}

std::unique_ptr<Layer> with_norm_and_activation(const LayerContext& context,
                                                const std::string& norm_prefix,
                                                const BuildLayer& inner) {
  const LayerSpec& spec = context.spec;
  const BuildLayer norm = [&](LayerContext own) {
    own.prefix = norm_prefix;
    return make_norm(own);
  };
  const BuildLayer normed = [&](LayerContext own) {
    if (spec.norm == Norm::batch) own.training_rows_only = false;
    return spec.norm == Norm::none ? inner(own) : in_sequence(own, inner, norm, false);
  };
  if (!needs_curve(spec)) return normed(context);
  return in_sequence(
      context, normed, [](const LayerContext& own) { return std::make_unique<CurveStage>(own); },
      false);
}

Count finishing_stages(const LayerSpec& spec) {
  return (spec.norm != Norm::none ? 1 : 0) + (needs_curve(spec) ? 1 : 0);
}

void pass_gradient_back(Device& device, MatrixId gradient, MatrixId input, Count width,
                        float relu_scale) {
  if (relu_scale == 0) return device.submit(op::CopyColumns{gradient, 0, input, 0, width});
  device.submit(op::ActivateGradient{gradient, input, relu_scale});
}

}  // namespace halognn
