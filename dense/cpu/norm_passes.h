// Batch norm and layer norm, with all that is fused with them, in one pass over each row. That is
// the bias and the residual before, and ReLU, dropout and packing after. Batch norm takes two more
// passes for its statistics, and one for their gradients.
#pragma once

#include "base/slab_matrix.h"
#include "dense/passes.h"

namespace halognn {

using SlabNormPass = NormPass<SlabMatrix, std::span<float>, std::span<GlobalId>>;

// The residual and the output may be packed.
void run_norm(const SlabNormPass& pass);

}  // namespace halognn
