// aggregate/head_terms.h on the GPU.
#pragma once

#include "aggregate/cuda/head_term_kernels.h"
#include "base/cuda/context.h"

namespace halognn::gpu {

void find_head_terms(Context& context, const HeadTerms<MatrixView, Span<float>>& pass);

}  // namespace halognn::gpu
