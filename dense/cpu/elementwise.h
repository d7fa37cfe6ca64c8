// Vectorised passes over a matrix, and the same steps on a block for the products to fuse.
#pragma once

#include "dense/linear.h"

namespace halognn {

// Some rows of one slab, and values for them that may lie in another layout.
struct SlabBlock {
  Slab slab;
  Count first_row;
  Count end_row;
  const float* values;  // For (first_row, slab.first_column).
  Count stride;
};

// Stores the values after an epilogue whose bias is padded to whole lines.
void store_finished(const SlabBlock& block, const Epilogue& padded);
// Stores scale * values where `activations`, a slab of the same shape, is positive; else zero.
void store_masked(const SlabBlock& block, const Slab& activations, float scale);

std::vector<float> padded_bias(const Epilogue& epilogue, const SlabMatrix& output);

// `output` may be `input`.
void apply_epilogue(const SlabMatrix& input, const SlabMatrix& output, const Epilogue& epilogue);
// Replaces ReLU and dropout's output by the gradient of their input.
void mask_gradient(const SlabMatrix& gradient, const SlabMatrix& activations, float scale);
void copy_columns(const SlabMatrix& from, Count from_column, const SlabMatrix& to, Count to_column,
                  Count width, bool accumulate);
void sum_columns(const SlabMatrix& matrix, std::span<float> sums);

}  // namespace halognn
