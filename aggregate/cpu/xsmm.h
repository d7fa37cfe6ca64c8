// Aggregation through libxsmm's batch-reduce kernels, the approach of DistGNN.
#pragma once

#include "aggregate/aggregation.h"

namespace halognn {

// Null if the build has no libxsmm, or libxsmm cannot generate code for this CPU.
AggregationKernel xsmm_kernel();

}  // namespace halognn
