// Moves weights, which are row-major [outputs, inputs], to and from the slabs that kernels use.
#pragma once

#include <span>

#include "base/memory/workspace.h"

namespace halognn {

// What the rows of the slab form stand for.
enum class RowPer { input, output };

WorkMatrix slabs_of_weight(std::span<const float> weight, Count inputs, RowPer rows);
// Sets `weight` to the sum of some slab forms, in their order.
void sum_into_weight(std::span<const SlabMatrix> parts, RowPer rows, std::span<float> weight);

}  // namespace halognn
