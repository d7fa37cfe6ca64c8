// Kernel bodies that visit each entry of a matrix, or each octet of its first operand.
#pragma once

#include "base/cuda/views.h"
#include "dense/adam.h"

namespace halognn::gpu {

struct CopyEntries {
  MatrixView output;
  MatrixView input;
  bool accumulate = false;
  float factor = 1;
  Span<float> added_factor;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = output.octet(index);
    Entries entries =
        scaled(input.load(row, octet), added_factor.size > 0 ? factor + added_factor[0] : factor);
    if (accumulate) add_to(entries, output.load(row, octet));
    output.store(row, octet, entries);
  }
};

struct MultiplyEntries {
  MatrixView output;
  MatrixView left;
  MatrixView right;
  bool accumulate;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = output.octet(index);
    Entries entries = product_of(left.load(row, octet), right.load(row, octet));
    if (accumulate) add_to(entries, output.load(row, octet));
    output.store(row, octet, entries);
  }
};

struct TakeEntries {
  MatrixView part;
  MatrixView whole;
  Span<std::int64_t> rows;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = part.octet(index);
    part.store(row, octet, whole.load(rows[row], octet));
  }
};

struct AddEntries {
  MatrixView part;
  MatrixView whole;
  Span<std::int64_t> rows;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = part.octet(index);
    Entries sums = whole.load(rows[row], octet);
    add_to(sums, part.load(row, octet));
    whole.store(rows[row], octet, sums);
  }
};

// Sets each entry of the output from the input or its transpose, and to zero where that has none.
struct PlaceEntries {
  MatrixView output;
  MatrixView input;
  bool transposes = false;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const Count from_row = transposes ? column : row;
    const Count from_column = transposes ? row : column;
    const bool is_inside = from_row < input.rows && from_column < input.columns;
    output.set(row, column, is_inside ? input(from_row, from_column) : 0);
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
