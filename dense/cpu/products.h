// The CPU's dense products. They choose a kernel by the share of zeros in the operands. A
// choice rests on shapes, sampled density and the instruction set, and never on a clock, so that a
// run repeats.
#pragma once

#include "dense/linear.h"
#include "dense/weight_ops.h"

namespace halognn {

void linear_cpu(const LinearJob& job);
void linear_gradient_cpu(const LinearGradientJob& job);

void multiply_weights(const WeightProduct<std::span<float>>& product);

}  // namespace halognn
