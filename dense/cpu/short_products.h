// Products whose factors are rounded to bfloat16, on oneDNN. Their sums are float32.
#pragma once

#include "dense/linear.h"

namespace halognn {

// Whether the processor has dot products for bfloat16, or AMX. The other two need that.
bool has_short_products();

void linear_short(const LinearJob& job);
// The bits depend on the number of threads, and on nothing else about the schedule.
void linear_gradient_short(const LinearGradientJob& job);

}  // namespace halognn
