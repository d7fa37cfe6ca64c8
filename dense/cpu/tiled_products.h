// A layer's products, straight from the slabs, a tile of rows at a time. They can skip the zeros
// that ReLU and dropout leave, and each is exact whatever the operands hold. They need no copy in
// another layout, and beat oneDNN in float32 even where they skip nothing.
#pragma once

#include "dense/linear.h"

namespace halognn {

enum class Skip { nothing, input_zeros, gradient_zeros };

// `skip` has an entry for each term.
void linear_tiled(const LinearJob& job, const std::vector<Skip>& skip);
void linear_gradient_tiled(const LinearGradientJob& job, const std::vector<Skip>& skip);

}  // namespace halognn
