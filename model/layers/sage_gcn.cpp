// GraphSAGE with the "gcn" aggregator, DistGNN's model: one mean over a vertex and its neighbours.
#include "model/convolution.h"

namespace halognn {
namespace {

SumRule mean_with_self(const LayerShape& shape) {
  return {SumRule::Loops::one_more, SumRule::Scaling::mean, shape.weighted_sums};
}

}  // namespace

LayerType sage_gcn_layer() {
  return {.name = "sage-gcn",
          .parameters = [](const LayerShape& shape) -> std::vector<Parameter> {
            const double glorot_for_relu = std::sqrt(ratio(12, shape.inputs + shape.outputs));
            return {input_weight("lin_l.weight", shape.outputs, shape.inputs, glorot_for_relu),
                    {"lin_l.bias", {shape.outputs}}};
          },
          .needs = [](const LayerShape& shape) { return GraphNeeds{{mean_with_self(shape)}}; },
          .build =
              [](const LayerContext& context) {
                return make_convolution(
                    context, {context.parameter("lin_l.weight"), context.parameter("lin_l.bias")},
                    weighted_sum(context, mean_with_self(context)));
              }};
}

}  // namespace halognn
