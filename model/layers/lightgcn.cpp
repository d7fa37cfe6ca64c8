// LightGCN (He et al. 2020), as PyTorch Geometric's: the mean of E, S E, ..., S^hops E, where S is
// gcn's sum with no loops added. It needs edges that run both ways.
// E is the input, if that has passed through weights and has the layer's width. Otherwise it is the
// input times the one tensor, convs.LAYER.embedding.weight. For nodes without features, that has a
// row for each.
#include "model/layer.h"

namespace halognn {
namespace {

Value lightgcn(Builder& model, const LayerShape& shape, Value x) {
  if (!model.learns(x) || shape.inputs != shape.outputs) {
    const double bound =
        model.holds_learned_rows(x) ? learned_row_bound : fan_in_bound(shape.inputs);
    x = model.linear(x, model.parameter({"embedding.weight",
                                         {shape.inputs, shape.outputs},
                                         bound,
                                         Parameter::InputAxis::before_last},
                                        x));
  }
  // By Horner's rule, no power has to be kept beside the total.
  const Count hops = with_defaults(shape.spec).hops.value();
  Value total = x;
  for (Count hop = 0; hop < hops; ++hop)
    total = model.add({x, model.sum(total, SumRule::Loops::as_given, SumRule::Scaling::symmetric)});
  return model.affine(total, 1 / static_cast<float>(hops + 1));
}

}  // namespace

LayerType lightgcn_layer() {
  return {.name = "lightgcn",
          .forward = lightgcn,
          .settings = {"hops"},
          .stands_alone = true,
          .usual_hops = 3};
}

}  // namespace halognn
