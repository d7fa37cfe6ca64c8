// GraphSAGE with the "gcn" aggregator, DistGNN's model: one mean over a vertex and its neighbours.
#include <cmath>

#include "model/convolution.h"

namespace halognn {

LayerType sage_gcn_layer() {
  return {
      .name = "sage-gcn",
      .propagation = {Propagation::Loops::one_more, Propagation::Scaling::mean},
      .parameters = [](Count inputs, Count outputs) -> std::vector<Parameter> {
        const double glorot_for_relu = std::sqrt(ratio(12, inputs + outputs));
        return {{"lin_l.weight", {outputs, inputs}, glorot_for_relu}, {"lin_l.bias", {outputs}}};
      },
      .build =
          [](const LayerContext& context) {
            return make_convolution(context, {.neighbours = context.parameter("lin_l.weight"),
                                              .bias = context.parameter("lin_l.bias")});
          }};
}

}  // namespace halognn
