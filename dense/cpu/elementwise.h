// Passes over a whole matrix.
#pragma once

#include "dense/linear.h"

namespace halognn {

// `output` may be `input`, or differ from it in precision.
void apply_epilogue(const SlabMatrix& input, const SlabMatrix& output, const Epilogue& epilogue);
// Replaces ReLU and dropout's output by the gradient of their input.
void mask_gradient(const SlabMatrix& gradient, const SlabMatrix& activations, float scale);
void copy_columns(const SlabMatrix& from, Count from_column, const SlabMatrix& to, Count to_column,
                  Count width, bool accumulate, float factor);
void sum_columns(const SlabMatrix& matrix, std::span<float> sums);

}  // namespace halognn
