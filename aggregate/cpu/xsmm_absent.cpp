#include "aggregate/cpu/xsmm.h"

namespace halognn {

AggregationKernel xsmm_kernel() { return nullptr; }

}  // namespace halognn
