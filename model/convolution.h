// The form that most graph layers share: y = A x Wn^T + x Wr^T + b, for an aggregation A.
#pragma once

#include <optional>

#include "model/layer.h"

namespace halognn {

struct ConvolutionWeights {
  BoundParameter neighbours;
  BoundParameter bias;
  std::optional<BoundParameter> root;
};

struct Neighbourhood {
  std::function<std::unique_ptr<Aggregator>(const AggregatorUse&)> aggregator;
  bool linear = true;  // Otherwise it must come before Wn, on a dense input.
};

Neighbourhood weighted_sum(const LayerContext& context, const SumRule& rule);

// Picks the cheaper order of A and Wn, from facts that are the same on every rank.
std::unique_ptr<Layer> make_convolution(const LayerContext& context,
                                        const ConvolutionWeights& weights,
                                        const Neighbourhood& neighbourhood);

}  // namespace halognn
