// GCN (Kipf and Welling 2017), as PyTorch Geometric's GCNConv.
// y_i = W sum over j -> i of w_ji x_j / sqrt(d_i d_j) + b, where d sums a node's incoming weights.
// Each node has exactly one loop: the last that is listed, or a new one of weight 1.
// Tensors, after convs.LAYER: lin.weight and bias.
#include "model/layer.h"

namespace halognn {
namespace {

Value gcn(Builder& model, const LayerShape& shape, Value x) {
  const Weights weight =
      model.matrix("lin.weight", x, shape.outputs, glorot_bound(shape.outputs, shape.inputs));
  const Weights bias = model.vector("bias", shape.outputs);
  return model.linear(model.sum(x, SumRule::Loops::exactly_one, SumRule::Scaling::symmetric),
                      weight, bias);
}

}  // namespace

LayerType gcn_layer() { return {"gcn", gcn}; }

}  // namespace halognn
