// GraphSAGE with the "gcn" aggregator, DistGNN's model: one mean over a vertex and its neighbours.
// It is DGL's SAGEConv with that aggregator, and PyTorch Geometric's with root_weight=False on the
// edges that add_self_loops returns. A loop is added even where there is one.
// Tensors, after convs.LAYER: lin_l.weight and lin_l.bias.
#include "model/layer.h"

namespace halognn {
namespace {

Value sage_gcn(Builder& model, const LayerShape& shape, Value x) {
  const double glorot_for_relu = std::sqrt(ratio(12, shape.inputs + shape.outputs));
  const Weights weight = model.matrix("lin_l.weight", x, shape.outputs, glorot_for_relu);
  const Weights bias = model.vector("lin_l.bias", shape.outputs);
  return model.linear(model.sum(x, SumRule::Loops::one_more, SumRule::Scaling::mean), weight, bias);
}

}  // namespace

LayerType sage_gcn_layer() { return {"sage-gcn", sage_gcn}; }

}  // namespace halognn
