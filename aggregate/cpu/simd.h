// Aggregation with each row's sums in vector registers, on the widest instructions of this CPU.
#pragma once

#include "aggregate/aggregation.h"

namespace halognn {

void aggregate_simd(const Aggregation& job);

}  // namespace halognn
