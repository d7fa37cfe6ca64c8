// An edge-conditioned layer: y_i = reduce over j -> i of operator(W x_j, e_ji) + W_root x_i + b.
// e is a learned projection of the edge's features, or without features its weight.
// This is DistGNN's whole aggregation primitive. A projection takes a row of memory for each edge,
// and nothing keeps a divisor from reaching 0.
// Tensors, after convs.LAYER: lin_root.weight, bias, lin.weight if the message reads x_j, and
// lin_edge.weight and lin_edge.bias if it reads the edge's features.
#include "model/layer.h"

namespace halognn {
namespace {

Value projected_edges(Builder& model, const LayerShape& shape) {
  // A factor or a divisor starts at 1 on every edge.
  const bool scales = shape.spec.message == Operator::mul || shape.spec.message == Operator::div;
  const Value features = model.edge_features(shape.edge_features);
  const Weights weight = model.matrix("lin_edge.weight", features, shape.outputs,
                                      scales ? 0 : fan_in_bound(shape.edge_features));
  const Weights bias = model.parameter(
      {.name = "lin_edge.bias", .shape = {shape.outputs}, .initial_centre = scales ? 1.0 : 0.0});
  return model.linear(features, weight, bias);
}

Value edge_conditioned(Builder& model, const LayerShape& shape, Value x) {
  const double bound = fan_in_bound(shape.inputs);
  const Weights root = model.matrix("lin_root.weight", x, shape.outputs, bound);
  const Weights bias = model.vector("bias", shape.outputs, bound);
  node::Messages messages{.combines = shape.spec.message, .reducer = shape.spec.aggregator};
  if (messages.combines != Operator::copy_edge)
    messages.sources = model.linear(x, model.matrix("lin.weight", x, shape.outputs, bound));
  if (messages.combines != Operator::copy_source && shape.edge_features > 0)
    messages.edge_vectors = projected_edges(model, shape);
  return model.add({model.messages(messages, shape.outputs), model.linear(x, root, bias)});
}

}  // namespace

LayerType edge_layer() { return {"edge", edge_conditioned, {"message", "aggregator"}}; }

}  // namespace halognn
