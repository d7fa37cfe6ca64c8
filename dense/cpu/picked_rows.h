// Moves rows between a matrix and a smaller one of the same width and precision.
#pragma once

#include "base/slab_matrix.h"

namespace halognn {

void take_rows(const SlabMatrix& whole, std::span<const std::int64_t> rows, const SlabMatrix& part);
// The rows all differ.
void add_rows(const SlabMatrix& part, std::span<const std::int64_t> rows, const SlabMatrix& whole);

}  // namespace halognn
