// Moves rows between a matrix and a smaller one. Both have one precision, or both are packed.
#pragma once

#include "base/slab_matrix.h"

namespace halognn {

// `part` may be wider if it is not packed, and then takes whole slabs from `first_column` on.
void take_rows(const SlabMatrix& whole, std::span<const std::int64_t> rows, const SlabMatrix& part,
               Count first_column);
// The rows all differ.
void add_rows(const SlabMatrix& part, std::span<const std::int64_t> rows, const SlabMatrix& whole);

}  // namespace halognn
