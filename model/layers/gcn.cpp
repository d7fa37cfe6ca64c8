// GCN (Kipf and Welling 2017), as PyTorch Geometric's GCNConv.
#include <cmath>

#include "model/convolution.h"

namespace halognn {

LayerType gcn_layer() {
  return {.name = "gcn",
          .propagation = {Propagation::Loops::exactly_one, Propagation::Scaling::symmetric, true},
          .parameters = [](Count inputs, Count outputs) -> std::vector<Parameter> {
            const double glorot = std::sqrt(ratio(6, inputs + outputs));
            return {{"lin.weight", {outputs, inputs}, glorot}, {"bias", {outputs}}};
          },
          .build =
              [](const LayerContext& context) {
                return make_convolution(context, {.neighbours = context.parameter("lin.weight"),
                                                  .bias = context.parameter("bias")});
              }};
}

}  // namespace halognn
