// GCN (Kipf and Welling 2017), as PyTorch Geometric's GCNConv.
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
