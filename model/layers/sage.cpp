// GraphSAGE with the mean aggregator (Hamilton et al. 2017), as PyTorch Geometric's SAGEConv.
#include <cmath>

#include "model/convolution.h"

namespace halognn {

LayerType sage_layer() {
  return {.name = "sage",
          .propagation = {Propagation::Loops::as_given, Propagation::Scaling::mean},
          .parameters = [](Count inputs, Count outputs) -> std::vector<Parameter> {
            const double bound = std::sqrt(ratio(1, inputs));
            return {{"lin_l.weight", {outputs, inputs}, bound},
                    {"lin_l.bias", {outputs}, bound},
                    {"lin_r.weight", {outputs, inputs}, bound}};
          },
          .build =
              [](const LayerContext& context) {
                return make_convolution(context, {.neighbours = context.parameter("lin_l.weight"),
                                                  .bias = context.parameter("lin_l.bias"),
                                                  .root = context.parameter("lin_r.weight")});
              }};
}

}  // namespace halognn
