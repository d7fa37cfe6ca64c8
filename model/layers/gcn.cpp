// GCN (Kipf and Welling 2017), as PyTorch Geometric's GCNConv.
#include "model/convolution.h"

namespace halognn {

LayerType gcn_layer() {
  static constexpr SumRule sum{SumRule::Loops::exactly_one, SumRule::Scaling::symmetric, true};
  return {.name = "gcn",
          .parameters = [](const LayerShape& shape) -> std::vector<Parameter> {
            const double bound = glorot_bound(shape.outputs, shape.inputs);
            return {input_weight("lin.weight", shape.outputs, shape.inputs, bound),
                    {"bias", {shape.outputs}}};
          },
          .needs = [](const LayerShape& /*shape*/) { return GraphNeeds{{sum}}; },
          .build =
              [](const LayerContext& context) {
                return make_convolution(
                    context, {context.parameter("lin.weight"), context.parameter("bias")},
                    weighted_sum(context, sum));
              }};
}

}  // namespace halognn
