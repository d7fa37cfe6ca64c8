// What a type of layer provides. Each file in layers/ defines one, as a function that has the
// file's name and the ending _layer. Layers know nothing of ranks, hardware or gradients.
#pragma once

#include <string>
#include <vector>

#include "model/architecture.h"

namespace halognn {

struct LayerType {
  std::string name;
  // Declares the layer's parameters, and returns its output for the input `x`.
  Value (*forward)(Builder& model, const LayerShape& shape, Value x);
  std::vector<std::string> settings;  // The keys that it reads, beyond those of every layer.
  const char* module = "convs";       // PyG's name for the list of such layers.
  bool projects_residual = false;     // Its residual has a matrix even where the widths agree.
  bool stands_alone = false;          // As --model it is one layer, and refuses --layers.
  Count usual_hops = 0;
};

const LayerType& find_layer_type(const std::string& name);

// Applies the spec's norm, if it has one, and then its activation. `name` is the norm's.
Value norm_and_activation(Builder& model, const LayerSpec& spec, const std::string& name, Value x);

// The columns that each of the layer's attention heads has. Refuses a width that they cannot share.
Count head_width(const LayerShape& shape);
// The layer's output, from the heads' sums. The last layer takes their mean.
Value joined_heads(Builder& model, const LayerShape& shape, Value sums);

}  // namespace halognn
