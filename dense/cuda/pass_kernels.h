// Kernel bodies for norms and curves. dense/passes.h says what they compute.
#pragma once

#include "base/cuda/views.h"
#include "dense/passes.h"
#include "dense/weight_ops.h"

namespace halognn::gpu {

using Norm = NormPass<MatrixView, Span<float>, Span<GlobalId>>;
using Nonlinear = NonlinearPass<MatrixView, Span<GlobalId>>;

// Gives an entry its statistics, from its column or from its row of `moments`.
struct NormEntries {
  enum Moment { mean, inverse, mean_gradient, mean_product, moments_per_row };

  Norm pass;
  MatrixView moments;

  [[nodiscard]] HALOGNN_HOST_DEVICE float inverse_at(Count row, Count column) const {
    return pass.by_row ? moments(row, inverse) : inverse_deviation(pass.variances[column]);
  }
  [[nodiscard]] HALOGNN_HOST_DEVICE float centred(Count row, Count column) const {
    return pass.input(row, column) - (pass.by_row ? moments(row, mean) : pass.means[column]);
  }
  [[nodiscard]] HALOGNN_HOST_DEVICE float standardised(Count row, Count column) const {
    return centred(row, column) * inverse_at(row, column);
  }

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const float x = standardised(row, column);
    const float weight = pass.weight[column];
    if (pass.step == NormStep::normalise) {
      const std::uint64_t key = pass.activation.dropout.key_in(pass.dataset_rows, row);
      pass.output(row, column) = pass.activation.apply(weight * x + pass.bias[column], key, column);
      return;
    }
    const float shared =
        pass.by_row ? moments(row, mean_gradient) + x * moments(row, mean_product)
                    : weight * (pass.mean_gradients[column] + x * pass.mean_products[column]);
    pass.input(row, column) =
        inverse_at(row, column) * (weight * pass.output(row, column) - shared);
  }
};

struct RowMoments {
  NormEntries entries;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count /*column*/) const {
    const Norm& pass = entries.pass;
    const auto mean_of = [&](auto term) {
      float sum = 0;
      for (Count at = 0; at < pass.input.columns; ++at) sum += term(at);
      return sum / static_cast<float>(pass.input.columns);
    };
    const MatrixView& moments = entries.moments;
    moments(row, NormEntries::mean) = mean_of([&](Count at) { return pass.input(row, at); });
    moments(row, NormEntries::inverse) = inverse_deviation(
        mean_of([&](Count at) { return entries.centred(row, at) * entries.centred(row, at); }));
    if (pass.step != NormStep::input_gradient) return;
    const auto gradient = [&](Count at) { return pass.weight[at] * pass.output(row, at); };
    moments(row, NormEntries::mean_gradient) = mean_of(gradient);
    moments(row, NormEntries::mean_product) =
        mean_of([&](Count at) { return gradient(at) * entries.standardised(row, at); });
  }
};

// The first round of a norm's sums: each row of `folded` takes the rows that are congruent to it.
struct FoldNormTerms {
  NormEntries entries;
  MatrixView folded;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const Norm& pass = entries.pass;
    float sum = 0;
    for (Count from = row; from < pass.input.rows; from += folded.rows) {
      sum += pass.step == NormStep::sum_squares
                 ? entries.centred(from, column) * entries.centred(from, column)
                 : pass.output(from, column) * entries.standardised(from, column);
    }
    folded(row, column) = sum;
  }
};

struct NonlinearEntries {
  Nonlinear pass;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const ValueAndSlope point = nonlinearity_at(pass.kind, pass.input(row, column));
    const float kept = pass.dropout.factor(pass.dropout.key_in(pass.dataset_rows, row), column);
    if (pass.backward) {
      pass.input(row, column) = pass.output(row, column) * point.slope * kept;
    } else {
      pass.output(row, column) = point.value * kept;
    }
  }
};

// See op::ScaleRows.
struct ScaleEntries {
  MatrixView input;
  Span<float> factors;
  MatrixView divisors;
  MatrixView output;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const float value = input(row, column) / (divisors.columns > 0 ? divisors(row, column) : 1);
    output(row, column) = factors[row] == 0 ? 0 : value * factors[row];
  }
};

}  // namespace halognn::gpu
