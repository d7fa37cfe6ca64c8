// GIN (Xu et al. 2019), as in PyTorch Geometric's stock model: two linear layers, with the model's
// norm and activation between them, on (1 + eps) x + the neighbours' sum. `eps` is not learnt.
#include "model/convolution.h"
#include "model/stages.h"

namespace halognn {
namespace {

constexpr const char* inner_norm = "nn.norms.0.";

SumRule plain_sum(const LayerShape& shape) {
  return {SumRule::Loops::as_given, SumRule::Scaling::none, shape.weighted_sums};
}

class SumWithSelf final : public Aggregator {
 public:
  SumWithSelf(const LayerContext& context, const AggregatorUse& use)
      : device_(context.device),
        width_(use.width),
        eps_(context.parameter("eps").values),
        neighbours_(context.graph.aggregator(plain_sum(context), use)) {}

  void forward(const Pass& pass, MatrixId input, MatrixId output, bool accumulate) override {
    device_.submit(op::CopyColumns{input, 0, output, 0, width_, accumulate, 1, eps_});
    neighbours_->forward(pass, input, output, true);
  }
  void backward(MatrixId output_gradient, MatrixId input_gradient, bool accumulate) override {
    device_.submit(
        op::CopyColumns{output_gradient, 0, input_gradient, 0, width_, accumulate, 1, eps_});
    neighbours_->backward(output_gradient, input_gradient, true);
  }

 private:
  Device& device_;
  Count width_;
  FloatRange eps_;
  std::unique_ptr<Aggregator> neighbours_;
};

std::unique_ptr<Layer> build_gin(const LayerContext& whole) {
  const BuildLayer convolution = [](LayerContext context) {
    context.constant_input = false;  // The sum cannot be made before `eps` is known.
    return make_convolution(
        context, {context.parameter("nn.lins.0.weight"), context.parameter("nn.lins.0.bias")},
        {[&](const AggregatorUse& use) { return std::make_unique<SumWithSelf>(context, use); }});
  };
  return in_sequence(
      whole,
      [&](LayerContext context) {
        context.spec.dropout = 0;
        return with_norm_and_activation(context, context.prefix + inner_norm, convolution);
      },
      [](LayerContext context) {
        context.prefix += "nn.lins.1.";
        return make_linear(context);
      },
      whole.spec.activation == Nonlinearity::relu);
}

std::vector<Parameter> gin_parameters(const LayerShape& shape) {
  const Count width = shape.outputs;
  std::vector<Parameter> parameters = norm_parameters(shape, inner_norm);
  parameters.insert(
      parameters.begin(),
      {{.name = "eps", .shape = {1}, .role = Parameter::Role::state},
       input_weight("nn.lins.0.weight", width, shape.inputs, fan_in_bound(shape.inputs)),
       {"nn.lins.0.bias", {width}, fan_in_bound(shape.inputs)},
       {"nn.lins.1.weight", {width, width}, fan_in_bound(width)},
       {"nn.lins.1.bias", {width}, fan_in_bound(width)}});
  return parameters;
}

}  // namespace

LayerType gin_layer() {
  return {.name = "gin",
          .settings = {"norm", "activation"},
          .parameters = gin_parameters,
          .needs = [](const LayerShape& shape) { return GraphNeeds{{plain_sum(shape)}}; },
          .build = build_gin,
          .other_floats =
              [](const LayerShape& shape, Count vertices, Count /*edges*/) {
                return static_cast<double>((1 + finishing_stages(shape.spec)) * vertices *
                                           shape.outputs);
              }};
}

}  // namespace halognn
