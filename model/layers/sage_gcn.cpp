// GraphSAGE with the "gcn" aggregator, DistGNN's model: one mean over a vertex and its neighbours.
#include "model/convolution.h"

namespace halognn {

LayerType sage_gcn_layer() {
  static constexpr Propagation mean{Propagation::Loops::one_more, Propagation::Scaling::mean};
  return {.name = "sage-gcn",
          .parameters = [](const LayerShape& shape) -> std::vector<Parameter> {
            const double glorot_for_relu = std::sqrt(ratio(12, shape.inputs + shape.outputs));
            return {input_weight("lin_l.weight", shape.outputs, shape.inputs, glorot_for_relu),
                    {"lin_l.bias", {shape.outputs}}};
          },
          .needs = [](const LayerShape& /*shape*/) { return GraphNeeds{{mean}}; },
          .build =
              [](const LayerContext& context) {
                return make_convolution(
                    context, {context.parameter("lin_l.weight"), context.parameter("lin_l.bias")},
                    weighted_sum(context, mean));
              }};
}

}  // namespace halognn
