// GIN (Xu et al. 2019), as in PyTorch Geometric's stock model: two linear layers, with the model's
// norm and activation between them, on (1 + eps) x + the neighbours' sum. `eps` is not learnt.
// It is 0, unless --init-weights brings another.
// Tensors, after convs.LAYER: eps, the weight and the bias of nn.lins.0 and of nn.lins.1, and those
// of any norm after nn.norms.0.
#include "model/layer.h"

namespace halognn {
namespace {

Value gin(Builder& model, const LayerShape& shape, Value x) {
  const Count width = shape.outputs;
  const Weights eps =
      model.parameter({.name = "eps", .shape = {1}, .role = Parameter::Role::state});
  const Weights first = model.matrix("nn.lins.0.weight", x, width, fan_in_bound(shape.inputs));
  const Weights first_bias = model.vector("nn.lins.0.bias", width, fan_in_bound(shape.inputs));
  const Value sum = model.sum(x, SumRule::Loops::as_given, SumRule::Scaling::none, eps);
  const Value inner = model.linear(sum, first, first_bias);
  const Weights second = model.matrix("nn.lins.1.weight", inner, width, fan_in_bound(width));
  const Weights bias = model.vector("nn.lins.1.bias", width, fan_in_bound(width));
  return model.linear(norm_and_activation(model, shape.spec, "nn.norms.0", inner), second, bias);
}

}  // namespace

LayerType gin_layer() { return {"gin", gin, {"norm", "activation"}}; }

}  // namespace halognn
