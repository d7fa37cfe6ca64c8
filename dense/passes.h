// The operands of passes that make no product. `Rows` is a matrix and `Values` an array, as a
// handle or as a back end's view, so these are both the device's operations and its kernels'
// arguments.
#pragma once

#include <cmath>

#include "base/activation.h"
#include "base/curves.h"
#include "base/host_device.h"

namespace halognn {

enum class NormStep {
  sum_squares,      // About the means.
  normalise,        // Sets the output.
  weight_gradient,  // Sums gradient * standardised input. The gradient is in the output's place.
  input_gradient    // Replaces the input.
};

// Batch norm, or `by_row` layer norm, which finds each row's statistics itself.
template <class Rows, class Values, class Keys>
struct NormPass {
  NormStep step = NormStep::normalise;
  bool by_row = false;
  Rows input;
  Rows output;
  Values weight;
  Values bias;
  Activation activation;
  Keys dataset_rows;
  Values means;
  Values variances;
  // The means over all vertices of the gradient, and of its product with the standardised input.
  Values mean_gradients;
  Values mean_products;
  Values sums;

  [[nodiscard]] constexpr bool sums_columns() const {
    return step == NormStep::sum_squares || step == NormStep::weight_gradient;
  }

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return NormPass<decltype(view(input)), decltype(view(weight)), decltype(view(dataset_rows))>{
        step,         by_row,          view(input),          view(output),
        view(weight), view(bias),      activation,           view(dataset_rows),
        view(means),  view(variances), view(mean_gradients), view(mean_products),
        view(sums)};
  }
};

HALOGNN_HOST_DEVICE inline float inverse_deviation(float variance) {
  constexpr float epsilon = 1e-5F;  // PyTorch's.
  return 1 / std::sqrt(variance + epsilon);
}

// output = dropout(curve(input)). Backward, the gradient in the output's place goes to the input's.
template <class Rows, class Keys>
struct CurvePass {
  Nonlinearity kind = Nonlinearity::elu;
  bool backward = false;
  Rows input;
  Rows output;
  Dropout dropout;
  Keys dataset_rows;

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return CurvePass<decltype(view(input)), decltype(view(dataset_rows))>{
        kind, backward, view(input), view(output), dropout, view(dataset_rows)};
  }
};

// to = kept * to + factor * from, on runs of values that start a step apart.
template <class Values>
struct BlendValues {
  Values from;
  Values to;
  Count run = 0;
  float factor = 1;
  float kept = 0;
  Count runs = 1;
  Count from_step = 0;
  Count to_step = 0;

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return BlendValues<decltype(view(from))>{view(from), view(to), run,       factor,
                                             kept,       runs,     from_step, to_step};
  }

  HALOGNN_HOST_DEVICE void operator()(Count index, Count at) const {
    float& value = to[index * to_step + at];
    value = (kept == 0 ? 0 : kept * value) + factor * from[index * from_step + at];
  }
};

// result = left * right, for row-major matrices of weights. A transposed one is stored the other
// way.
template <class Values>
struct WeightProduct {
  Count rows = 0;
  Count depth = 0;
  Count columns = 0;
  Values left;
  Values right;
  Values result;
  bool left_transposed = false;
  bool right_transposed = false;

  [[nodiscard]] Count left_stride() const { return left_transposed ? rows : depth; }
  [[nodiscard]] Count right_stride() const { return right_transposed ? depth : columns; }

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return WeightProduct<decltype(view(left))>{
        rows,        depth,        columns,         view(left),
        view(right), view(result), left_transposed, right_transposed};
  }
};

}  // namespace halognn
