// Kernel bodies that visit each entry of a matrix, or each octet of its first operand.
#pragma once

#include "base/activation.h"
#include "base/cuda/team.h"
#include "base/cuda/views.h"
#include "dense/adam.h"

namespace halognn::gpu {

// Bias, ReLU and dropout.
struct Epilogue {
  Span<float> bias;
  Activation activation;
  Span<GlobalId> dataset_rows;

  [[nodiscard]] constexpr bool is_identity() const {
    return bias.size == 0 && activation.is_identity();
  }
  [[nodiscard]] Epilogue from_row(Count first) const {
    return {bias, activation, dataset_rows.size > 0 ? dataset_rows.from(first) : dataset_rows};
  }
  HALOGNN_HOST_DEVICE float operator()(float entry, Count row, Count column) const {
    return activation.apply(bias.size > 0 ? entry + bias[column] : entry,
                            activation.dropout.key_in(dataset_rows, row), column);
  }
  HALOGNN_HOST_DEVICE Entries operator()(Entries entries, Count row, Octet octet) const {
    if (bias.size > 0) add_to(entries, load(bias, octet));
    if (activation.is_identity()) return entries;
    const std::uint64_t key = activation.dropout.key_in(dataset_rows, row);
    for (int at = 0; at < Octet::size; ++at)
      entries[at] = activation.apply(entries[at], key, octet[at]);
    return entries;
  }
};

struct ApplyEpilogue {
  MatrixView output;
  MatrixView input;
  Epilogue epilogue;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = output.octet(index);
    output.store(row, octet, epilogue(input.load(row, octet), row, octet));
  }
};

// Adds any addend to a gradient, and takes it back through ReLU and dropout unless the scale is
// zero. `output` may be any of the others.
struct FinishGradient {
  MatrixView output;
  MatrixView gradient;
  MatrixView activations;
  float scale;
  MatrixView addend;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = output.octet(index);
    output.store(row, octet, finished(gradient.load(row, octet), row, octet));
  }
  [[nodiscard]] HALOGNN_HOST_DEVICE Entries finished(Entries entries, Count row,
                                                     Octet octet) const {
    const Entries mask = scale != 0 ? activations.load(row, octet) : Entries{};
    if (addend.columns > 0) add_to(entries, addend.load(row, octet));
    if (scale == 0) return entries;
    for (int at = 0; at < Octet::size; ++at) entries[at] = mask[at] > 0 ? entries[at] * scale : 0;
    return entries;
  }
};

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

// The first round of a sum over rows: each row of `sums` takes the rows that are congruent to it.
struct FoldOctets {
  MatrixView input;
  MatrixView sums;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = input.octet(index);
    Entries total{};
    input.with_form(octet, [&](auto form) {
      HALOGNN_UNROLLED
      for (Count from = row; from < input.rows; from += sums.rows)
        add_to(total, decoded<form.value>(input.fetch<form.value>(from, octet)));
    });
    sums.store(row, octet, total);
  }
};

// A later round, in double precision and times a scale.
struct FoldRows {
  MatrixView input;
  MatrixView sums;
  float scale;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const Span<float> entries{static_cast<float*>(input.data)};
    double sum = 0;
    HALOGNN_UNROLLED
    for (Count from = row; from < input.rows; from += sums.rows)
      sum += entries[from * input.stride + column];
    sums.set(row, column, static_cast<float>(scale * sum));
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
