// Kernel bodies that visit each entry of a matrix.
#pragma once

#include "base/activation.h"
#include "base/cuda/views.h"
#include "dense/adam.h"

namespace halognn::gpu {

// Bias, ReLU and dropout.
struct ApplyEpilogue {
  MatrixView input;
  MatrixView output;
  Span<float> bias;
  Activation activation;
  Span<GlobalId> dataset_rows;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    float value = input(row, column);
    if (bias.size > 0) value += bias[column];
    output(row, column) =
        activation.apply(value, activation.dropout.key_in(dataset_rows, row), column);
  }
};

// Takes a gradient back through ReLU and dropout. `output` may be either of the others.
struct MaskGradient {
  MatrixView gradient;
  MatrixView activations;
  MatrixView output;
  float scale;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    output(row, column) = activations(row, column) > 0 ? gradient(row, column) * scale : 0;
  }
};

struct CopyEntries {
  MatrixView input;
  MatrixView output;
  bool accumulate;
  float factor;
  Span<float> added_factor;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const float value =
        input(row, column) * (added_factor.size > 0 ? factor + added_factor[0] : factor);
    output(row, column) = accumulate ? output(row, column) + value : value;
  }
};

struct MultiplyEntries {
  MatrixView left;
  MatrixView right;
  MatrixView output;
  bool accumulate;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const float value = left(row, column) * right(row, column);
    output(row, column) = accumulate ? output(row, column) + value : value;
  }
};

struct TakeEntries {
  MatrixView whole;
  Span<std::int64_t> rows;
  MatrixView part;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    part(row, column) = whole(rows[row], column);
  }
};

struct AddEntries {
  MatrixView part;
  Span<std::int64_t> rows;
  MatrixView whole;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    whole(rows[row], column) += part(row, column);
  }
};

struct Transpose {
  MatrixView input;
  MatrixView output;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    output(row, column) = input(column, row);
  }
};

// Each output row is `scale` times the sum of the input rows that are congruent to it.
struct FoldRows {
  MatrixView input;
  MatrixView output;
  float scale;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    double sum = 0;
    for (Count from = row; from < input.rows; from += output.rows) sum += input(from, column);
    output(row, column) = static_cast<float>(scale * sum);
  }
};

struct StepWeights {
  AdamCoefficients coefficients;
  Span<float> gradients;
  Span<float> first_moments;
  Span<float> second_moments;
  Span<float> weights;

  HALOGNN_HOST_DEVICE void operator()(Count at, Count /*column*/) const {
    coefficients.apply(gradients[at], first_moments[at], second_moments[at], weights[at]);
  }
};

}  // namespace halognn::gpu
