// GATv2 (Brody et al. 2022), as in PyTorch Geometric's stock model. It differs from GAT in taking
// the LeakyReLU of an edge's two rows before their product with a head's vector.
// The message is W_l x_j + b_l, and its score a . LeakyReLU(W_l x_j + b_l + W_r x_i + b_r).
// Tensors, after convs.LAYER: the weight and the bias of lin_l and of lin_r, att and bias.
#include "model/layer.h"

namespace halognn {
namespace {

Value gatv2(Builder& model, const LayerShape& shape, Value x) {
  const LayerSpec& spec = shape.spec;
  const Count each = head_width(shape);
  const Count width = spec.heads * each;
  const auto rows = [&](const std::string& name) {
    const Weights matrix =
        model.matrix(name + ".weight", x, width, glorot_bound(width, shape.inputs));
    return model.linear(x, matrix, model.vector(name + ".bias", width, fan_in_bound(shape.inputs)));
  };
  const Value sources = rows("lin_l");
  const Value destinations = rows("lin_r");
  const Weights vectors =
      model.parameter({"att", {1, spec.heads, each}, glorot_bound(spec.heads, each)});
  return joined_heads(model, shape,
                      model.attend({sources,
                                    spec.heads,
                                    spec.attention_dropout.value_or(spec.dropout),
                                    vectors,
                                    {},
                                    destinations}));
}

}  // namespace

LayerType gatv2_layer() {
  return {.name = "gatv2",
          .forward = gatv2,
          .settings = {"heads", "attention-dropout"},
          .projects_residual = true};
}

}  // namespace halognn
