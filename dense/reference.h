// Dense operations written for clarity: serial, in double precision, and independent of dense/cpu.
#pragma once

#include "dense/linear.h"

namespace halognn {

void linear_reference(const LinearJob& job);
void linear_gradient_reference(const LinearGradientJob& job);

}  // namespace halognn
