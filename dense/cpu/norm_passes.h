// Batch norm and layer norm, with all that is fused with them, in one pass over each row.
#pragma once

#include "base/slab_matrix.h"
#include "dense/passes.h"

namespace halognn {

using SlabNormPass = NormPass<SlabMatrix, std::span<float>, std::span<GlobalId>>;

// The residual and the output may be packed.
void run_norm(const SlabNormPass& pass);

}  // namespace halognn
