// aggregate/head_terms.h, on rows of either precision.
#pragma once

#include "aggregate/head_terms.h"
#include "base/slab_matrix.h"

namespace halognn {

using SlabHeadTerms = HeadTerms<SlabMatrix, std::span<float>>;

void find_head_terms(const SlabHeadTerms& pass);

}  // namespace halognn
