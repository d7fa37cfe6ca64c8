// The walks of aggregate/edge_scores.h, on rows of either precision.
#pragma once

#include "aggregate/edge_scores.h"
#include "aggregate/edge_set.h"
#include "base/slab_matrix.h"

namespace halognn {

using SlabScoreWalk = ScoreWalk<SlabMatrix, std::span<float>, std::span<float>>;

void walk_scores(const EdgeSet& edges, const SlabScoreWalk& walk);

}  // namespace halognn
