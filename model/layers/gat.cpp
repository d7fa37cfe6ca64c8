// GAT (Velickovic et al. 2018), as in PyTorch Geometric's stock model: the heads share a hidden
// layer's width, and the last layer takes their mean.
// A head gives the sum over j -> i of alpha_ji W x_j, where alpha is the softmax over j of
// LeakyReLU(a_src . W x_j + a_dst . W x_i). Each node has exactly one loop. Nothing is stored for
// an edge, and attention dropout keeps or drops the repeats of an edge together.
// Tensors, after convs.LAYER: lin.weight, att_src, att_dst and bias.
#include "base/error.h"
#include "model/layer.h"

namespace halognn {
namespace {

Value gat(Builder& model, const LayerShape& shape, Value x) {
  const LayerSpec& spec = shape.spec;
  const Count heads = spec.heads;
  const Count each = head_width(shape);
  const Value values = model.linear(
      x, model.matrix("lin.weight", x, heads * each, glorot_bound(heads * each, shape.inputs)));
  const auto vectors = [&](const char* name) {
    return model.parameter({name, {1, heads, each}, glorot_bound(heads, each)});
  };
  return joined_heads(model, shape,
                      model.attend({values, heads, spec.attention_dropout.value_or(spec.dropout),
                                    vectors("att_src"), vectors("att_dst")}));
}

}  // namespace

Count head_width(const LayerShape& shape) {
  const Count heads = shape.spec.heads;
  if (shape.last) return shape.outputs;
  if (shape.outputs % heads == 0) return shape.outputs / heads;
  throw InputError(
      "{} heads cannot share a width of {}; make --hidden a multiple of --heads, such as {}", heads,
      shape.outputs, round_up(shape.outputs, heads));
}

Value joined_heads(Builder& model, const LayerShape& shape, Value sums) {
  const Value joined = shape.last ? model.mean_of_runs(sums, shape.spec.heads) : sums;
  return model.add({joined}, model.vector("bias", shape.outputs));
}

LayerType gat_layer() {
  return {.name = "gat",
          .forward = gat,
          .settings = {"heads", "attention-dropout"},
          .projects_residual = true};
}

}  // namespace halognn
