// Aggregation with each row's sums in vector registers, on the widest instructions of this CPU.
// What bounds its speed is the wait for source rows from the shared cache, and not arithmetic.
#pragma once

#include "aggregate/aggregation.h"

namespace halognn {

void aggregate_simd(const Aggregation& job);

}  // namespace halognn
