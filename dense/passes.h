// The operands of passes that make no product. `Rows` is a matrix and `Values` an array, as a
// handle or as a back end's view, so they serve as a device's operations and as kernels' arguments.
#pragma once

#include <cfloat>
#include <cmath>

#include "base/activation.h"
#include "base/host_device.h"
#include "base/nonlinearity.h"

namespace halognn {

enum class NormStep {
  sum,              // Sums the input's columns.
  sum_squares,      // Sums the squared distances from the means.
  normalise,        // Sets the output.
  weight_gradient,  // Sums gradient * standardised input. The gradient is in the output's place.
  input_gradient    // Replaces the input. If it has `sums`, it also does the step before.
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
  Values bias_sums;   // Of the gradient, beside the weight's.
  Values input_sums;  // Of the input's gradient, if they are wanted.
  // A forward step first adds these two to the input, where it has them.
  Rows residual;
  Values input_bias;

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return NormPass<decltype(view(input)), decltype(view(weight)), decltype(view(dataset_rows))>{
        step,
        by_row,
        view(input),
        view(output),
        view(weight),
        view(bias),
        activation,
        view(dataset_rows),
        view(means),
        view(variances),
        view(mean_gradients),
        view(mean_products),
        view(sums),
        view(bias_sums),
        view(input_sums),
        view(residual),
        view(input_bias)};
  }
};

HALOGNN_HOST_DEVICE inline float inverse_deviation(float variance) {
  constexpr float epsilon = 1e-5F;  // The same as PyTorch's.
  // A variance that overflowed would silently turn every value into the bias.
  return variance > FLT_MAX ? NAN : 1 / std::sqrt(variance + epsilon);
}

// output = dropout(curve(input)). Backward, the gradient in the output's place goes to the input's.
template <class Rows, class Keys>
struct NonlinearPass {
  Nonlinearity kind = Nonlinearity::elu;
  bool backward = false;
  Rows input;
  Rows output;
  Dropout dropout;
  Keys dataset_rows;

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return NonlinearPass<decltype(view(input)), decltype(view(dataset_rows))>{
        kind, backward, view(input), view(output), dropout, view(dataset_rows)};
  }
};

}  // namespace halognn
