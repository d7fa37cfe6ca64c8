// Moves the entries that masks list between whole rows and a run of values. A vector's worth past
// the end of the run may be read or written.
#pragma once

#include "dense/cpu/block_kernels.h"

namespace halognn {

// NaN counts as a non-zero. Only the first `columns` of each row count.
void find_non_zeros(Panel rows, Count columns, std::span<NonZeros> masks);
Count count_non_zeros(std::span<const NonZeros> masks);

// Returns the number of values.
Count pack_rows(std::span<const NonZeros> masks, Panel rows, float* values);
// The other entries become zero.
void unpack_rows(std::span<const NonZeros> masks, const float* values, float* rows, Count width);

// Both ends start at a cache line, and `size` fills whole lines.
void copy_lines(const float* from, Count size, float* to, bool bypass_cache);

}  // namespace halognn
