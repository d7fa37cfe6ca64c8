// Aggregation written for clarity: serial, in double precision, and sharing no code with the rest.
#pragma once

#include "aggregate/aggregation.h"

namespace halognn {

void aggregate_reference(const Aggregation& job);

}  // namespace halognn
