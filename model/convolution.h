// The form that linear graph layers share: y = A x Wn^T + x Wr^T + b, for an aggregation A.
#pragma once

#include <optional>

#include "model/layer.h"

namespace halognn {

struct ConvolutionWeights {
  BoundParameter neighbours;
  BoundParameter bias;
  std::optional<BoundParameter> root;
};

// Picks the cheaper order of A and Wn, from facts that are the same on every rank.
std::unique_ptr<Layer> make_convolution(const LayerContext& context,
                                        const ConvolutionWeights& weights);

}  // namespace halognn
