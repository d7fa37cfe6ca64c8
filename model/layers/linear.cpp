// y = x W^T + b, which ignores the edges. A stack of them is PyTorch Geometric's MLP.
#include "model/layer.h"

namespace halognn {
namespace {

Value linear(Builder& model, const LayerShape& shape, Value x) {
  const double bound = fan_in_bound(shape.inputs);
  const Weights weight = model.matrix("weight", x, shape.outputs, bound);
  return model.linear(x, weight, model.vector("bias", shape.outputs, bound));
}

}  // namespace

LayerType linear_layer() { return {.name = "linear", .forward = linear, .module = "lins"}; }

}  // namespace halognn
