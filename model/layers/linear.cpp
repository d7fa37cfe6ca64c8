// y = x W^T + b, which ignores the edges. A stack of them is PyTorch Geometric's MLP.
#include "model/stages.h"

namespace halognn {
namespace {

class LinearLayer final : public Layer {
 public:
  explicit LinearLayer(const LayerContext& context)
      : context_(context), weight_(context.parameter("weight")), bias_(context.parameter("bias")) {}

  void forward(const Pass& /*pass*/, op::Epilogue epilogue) override {
    epilogue.bias = bias_.values;
    context_.device.submit(
        op::Linear{{{context_.input, weight_.values}}, context_.output, epilogue});
  }

  void backward(float relu_scale) override {
    context_.device.submit(op::SumColumns{context_.output, bias_.gradient});
    context_.device.submit(op::LinearGradient{context_.input,
                                              {weight_.term_for(context_.output)},
                                              context_.input_gradient(),
                                              relu_scale});
  }

 private:
  LayerContext context_;
  BoundParameter weight_;
  BoundParameter bias_;
};

}  // namespace

std::unique_ptr<Layer> make_linear(const LayerContext& context) {
  return std::make_unique<LinearLayer>(context);
}

LayerType linear_layer() {
  return {.name = "linear",
          .parameters = [](const LayerShape& shape) -> std::vector<Parameter> {
            const double bound = fan_in_bound(shape.inputs);
            return {input_weight("weight", shape.outputs, shape.inputs, bound),
                    {"bias", {shape.outputs}, bound}};
          },
          .needs = [](const LayerShape& /*shape*/) { return GraphNeeds{}; },
          .build = make_linear,
          .module = "lins"};
}

}  // namespace halognn
