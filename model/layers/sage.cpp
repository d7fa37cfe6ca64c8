// GraphSAGE (Hamilton et al. 2017), as PyTorch Geometric's SAGEConv.
// y_i = W_l aggregate over j -> i of x_j + b + W_r x_i. A mean, maximum or minimum of nothing is 0.
// As the first layer, with a maximum or a minimum, it makes sparse features dense.
// Tensors, after convs.LAYER: lin_l.weight, lin_l.bias and lin_r.weight.
#include "model/layer.h"

namespace halognn {
namespace {

Value sage(Builder& model, const LayerShape& shape, Value x) {
  const double bound = fan_in_bound(shape.inputs);
  const Weights near = model.matrix("lin_l.weight", x, shape.outputs, bound);
  const Weights bias = model.vector("lin_l.bias", shape.outputs, bound);
  const Weights own = model.matrix("lin_r.weight", x, shape.outputs, bound);
  const Value neighbours = model.aggregate(x, shape.spec.aggregator);
  return model.add({model.linear(neighbours, near, bias), model.linear(x, own)});
}

}  // namespace

LayerType sage_layer() { return {"sage", sage, {"aggregator"}}; }

}  // namespace halognn
