// Dense products on oneDNN, a tile of rows at a time, with epilogues applied while it is in cache.
#pragma once

#include "dense/linear.h"
#include "dense/weight_ops.h"

namespace halognn {

void linear_onednn(const LinearJob& job);
// The bits depend on the number of threads, and on nothing else about the schedule.
void linear_gradient_onednn(const LinearGradientJob& job);

void multiply_weights(const WeightProduct<std::span<float>>& product);

}  // namespace halognn
