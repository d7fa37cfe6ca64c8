// Products with a block of a matrix that is mostly zeros. A bit mask lists each row's non-zeros, so
// nothing is packed, and the other operand is a panel of at most 64 x 64 that stays in the L1
// cache.
#pragma once

#include <cstdint>
#include <span>

#include "base/slab_matrix.h"

namespace halognn {

using NonZeros = std::uint64_t;
static_assert(slab_columns == 64, "a mask has one bit for each column of a slab");

// Item i is a row or a column of the block. Its entry b is values[i * item_step + b * bit_step].
struct SparseBlock {
  std::span<const NonZeros> masks;
  const float* values;
  Count item_step;
  Count bit_step;
};

// Rows of `width` floats, one after the other.
struct Panel {
  const float* data;
  Count width;
};

// NaN counts as a non-zero.
void find_non_zeros(Panel rows, std::span<NonZeros> masks);

// sums[i] (+)= the sum over item i's entries b of entry * panel[b]. Sums are as wide as the panel.
void add_weighted_rows(const SparseBlock& block, Panel panel, float* sums, bool accumulate);

// dots[i * slab_columns + b] += left[i] . right[b], for the bits b of masks[i].
void add_sampled_dots(std::span<const NonZeros> masks, const float* left, Panel right, float* dots);

}  // namespace halognn
