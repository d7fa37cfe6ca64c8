// GraphSAGE with the "gcn" aggregator, DistGNN's model: one mean over a vertex and its neighbours.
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
