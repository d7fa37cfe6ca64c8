// The steps of aggregate/attention.h, on rows of either precision.
#pragma once

#include "aggregate/attention.h"
#include "aggregate/edge_set.h"
#include "base/slab_matrix.h"

namespace halognn {

using SlabAttentionWalk = AttentionWalk<SlabMatrix, std::span<float>, std::span<std::int64_t>>;

void walk_attention(const EdgeSet& edges, const SlabAttentionWalk& walk);

}  // namespace halognn
