// The aggregation primitive, for every edge u -> v of `adjacency`:
//   output[v] (+)= destination_scale[v] * sum(edge_weight * source_scale[u] * input[u])
#pragma once

#include <span>

#include "base/slab_matrix.h"
#include "graph/csr.h"

namespace halognn {

// An empty span stands for ones. `input` and `output` are distinct, and of one width and precision.
struct Aggregation {
  const Csr* adjacency = nullptr;
  SlabMatrix input;
  SlabMatrix output;
  std::span<const float> edge_weights;
  std::span<const float> source_scale;
  // A zero here skips the row's edges, which is how work is limited to some vertices.
  std::span<const float> destination_scale;
  bool accumulate = false;
  Count source_blocks = 0;  // See cpu/source_blocks.h. 0 chooses by the shape.
  // A bit for each edge, which is clear if its source's scale is zero. A kernel may skip those.
  std::span<const std::uint8_t> kept_edges;
};

using AggregationKernel = void (*)(const Aggregation&);

}  // namespace halognn
