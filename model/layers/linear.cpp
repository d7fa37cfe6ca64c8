// y = x W^T + b, which ignores the edges. A stack of them is PyTorch Geometric's MLP.
// Tensors, after lins.LAYER: weight and bias.
#include "model/layer.h"

namespace halognn {
namespace {

Value linear(Builder& model, const LayerShape& shape, Value x) {
  return model.dense("", x, shape.outputs);
}

}  // namespace

LayerType linear_layer() { return {.name = "linear", .forward = linear, .module = "lins"}; }

}  // namespace halognn
