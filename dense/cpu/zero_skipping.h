// Dense products that skip the zeros of one operand. ReLU and dropout leave about three in four.
#pragma once

#include "dense/linear.h"

namespace halognn {

// Skips the zeros of the inputs.
void linear_skipping_zeros(const LinearJob& job);
// Skips the zeros of the input. An input gradient needs an `active_scale`.
void linear_gradient_skipping_input_zeros(const LinearGradientJob& job);
// Skips the zeros of the output gradients. There must be no input gradient.
void linear_gradient_skipping_gradient_zeros(const LinearGradientJob& job);

}  // namespace halognn
