// R-GCN (Schlichtkrull et al. 2018), as PyTorch Geometric's RGCNConv: a mean and a matrix for each
// type of edge.
// y_i = x_i R + b + sum over types t of mean_t(x_j) W_t. With bases, W_t = sum of comp_tk V_k.
// Tensors, after convs.LAYER: weight (the W or the V), root, bias, and with bases comp.
//
// The types take turns, each with a round of messages, on the vertices that its edges touch. So
// time, memory and checkpoints follow the edges. In a graph without types of node, two first layers
// are exceptions. One on sparse features multiplies all of them for each type. One on learned rows
// has a row for each node and type, or with bases for each node and basis.
#include "base/error.h"
#include "model/layer.h"

namespace halognn {
namespace {

Value rgcn(Builder& model, const LayerShape& shape, Value x) {
  const Count types = shape.edge_types;
  const Count bases = shape.spec.bases;
  if (types == 0) {
    throw InputError(
        "rgcn needs edges with types; import them with --type-column or edge_type.npy, or tell "
        "their directions apart with --add-inverses");
  }
  constexpr auto axis = Parameter::InputAxis::before_last;
  const double bound = glorot_bound(shape.inputs, shape.outputs);
  Weights matrices = model.parameter(
      {"weight", {bases > 0 ? bases : types, shape.inputs, shape.outputs}, bound, axis}, x);
  const Weights root = model.parameter({"root", {shape.inputs, shape.outputs}, bound, axis}, x);
  const Weights bias = model.vector("bias", shape.outputs);
  const Value own = model.linear(x, root, bias);
  if (bases == 0) return model.add({own, model.typed_means(x, matrices, types)});
  const Weights shares = model.parameter({"comp", {types, bases}, glorot_bound(types, bases)});
  if (!model.holds_learned_rows(x) || bases >= types || bases * shape.outputs >= shape.inputs)
    return model.add({own, model.typed_means(x, model.composed(matrices, shares), types)});
  // Each type's matrix would have a row for every node. So the bases' rows stand side by side, and
  // a type mixes only those of the nodes that it touches.
  matrices.outputs *= bases;
  const Value rows = model.linear(x, matrices);
  return model.add({own, model.typed_means(rows, model.mixing(shares, shape.outputs), types)});
}

}  // namespace

LayerType rgcn_layer() { return {"rgcn", rgcn, {"bases"}}; }

}  // namespace halognn
