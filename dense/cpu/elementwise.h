// Passes over a whole matrix.
#pragma once

#include "dense/linear.h"

namespace halognn {

// `output` may be `input`, or differ from it in precision. Either may be packed. A packed output
// may be wider, and take its slabs in order, each from `first_column` on.
void apply_epilogue(const SlabMatrix& input, const SlabMatrix& output, const Epilogue& epilogue,
                    Count first_column = 0);
void clear_padding(const SlabMatrix& matrix);
// Replaces ReLU and dropout's output by the gradient of their input.
void mask_gradient(const SlabMatrix& gradient, const SlabMatrix& activations, float scale);
// Runs a job that is packed and has no terms, on one slab. Its addend has just that slab.
void pack_gradient(const LinearGradientJob& job, Count first_column);
// `from` may be packed, as may the next function's matrix.
void copy_columns(const SlabMatrix& from, Count from_column, const SlabMatrix& to, Count to_column,
                  Count width, bool accumulate, float factor);
void sum_columns(const SlabMatrix& matrix, std::span<float> sums);

}  // namespace halognn
