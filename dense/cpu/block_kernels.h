// Products of a small block with a panel of at most 64 x 64, which stays in the L1 cache. Bit masks
// may list the block's non-zeros, so that zeros are skipped. That loads a vector for each
// multiply-add, and so runs at about a third of the peak rate.
#pragma once

#include <cstdint>
#include <span>

#include "base/slab_matrix.h"

namespace halognn {

using NonZeros = std::uint64_t;
static_assert(slab_columns == 64, "a mask has one bit for each column of a slab");

// Item i is a row or a column of the block. Its entry b is values[i * item_step + b * depth_step].
struct Block {
  const float* values;
  Count items;
  Count depth;
  Count item_step;
  Count depth_step;
  const NonZeros* masks;  // One for each item, or null to use every entry.
  // If it is set, the values are just those that these masks list, row after row. They are the
  // items' own if the items are rows.
  const NonZeros* packed_masks = nullptr;
};

// Rows of `width` floats, one after the other.
struct Panel {
  const float* data;
  Count width;
};

// Memory that a kernel fetches while it computes, because a later one will read it.
using Upcoming = std::span<const std::byte>;

// The floats in a vector of the instruction set that runs the kernels.
Count vector_lanes();

// sums[i] (+)= the sum over item i's entries b of entry * panel[b]. Sums are as wide as the panel.
void add_weighted_rows(const Block& block, Panel panel, float* sums, bool accumulate,
                       Upcoming upcoming);

// For each bit b of each mask i, adds rows[i] . weights[b] to the next of the dots. It may add
// zeros to the three that follow the last. The weights are as wide as the rows.
void add_sampled_dots(std::span<const NonZeros> masks, Panel rows, const float* weights,
                      float* dots, Upcoming upcoming);

}  // namespace halognn
