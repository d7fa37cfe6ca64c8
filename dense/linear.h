// The dense work of a layer: products with weight matrices, and what is fused with them.
#pragma once

#include <span>
#include <vector>

#include "base/activation.h"
#include "base/slab_matrix.h"

namespace halognn {

// Adds a bias, then applies an activation.
struct Epilogue {
  std::span<const float> bias;  // Empty for none.
  Activation activation;
  std::span<const GlobalId> dataset_rows;  // Needed for dropout.

  [[nodiscard]] bool is_identity() const { return bias.empty() && activation.is_identity(); }
};

// Any matrix in these jobs but the addend may be packed. Weights are row-major, [output columns,
// input columns], as in PyTorch.
struct LinearTerm {
  SlabMatrix input;
  std::span<const float> weight;
};

// output = epilogue(addend + sum of input * weight^T)
struct LinearJob {
  std::vector<LinearTerm> terms;
  SlabMatrix output;
  Epilogue epilogue;
  // Unless it has no columns, the job fills only as many of a packed output's, from `first_column`.
  SlabMatrix addend;
  Count first_column = 0;

  [[nodiscard]] Count outputs() const {
    return addend.columns > 0 ? addend.columns : output.columns;
  }
};

struct GradientTerm {
  SlabMatrix output_gradient;
  std::span<const float> weight;
  std::span<float> weight_gradient;  // Set to output_gradient^T * input.
};

// The backward pass of all products that read one input.
struct LinearGradientJob {
  SlabMatrix input;
  std::vector<GradientTerm> terms;
  // Set to the sum of output_gradient * weight, unless it has no columns. It may be `input`.
  SlabMatrix input_gradient;
  // If not zero, `input` came from ReLU and dropout, and the gradient goes back through them: it is
  // multiplied by this where the input is positive, and is zero elsewhere.
  float relu_scale = 0;
  // Unless it has no columns, this is what the input's other readers have found of its gradient. It
  // joins the sum before the gradient goes back through ReLU.
  SlabMatrix addend;
  // A packed input has a packed gradient with the same masks, to which this adds what it finds.
  bool accumulate = false;

  [[nodiscard]] bool wants_input_gradient() const { return input_gradient.columns > 0; }
};

}  // namespace halognn
