// What may surround any layer: a residual connection, then a norm, then an activation. Each is a
// layer too. ReLU and dropout have no stage, since they are the epilogue of the one before.
#pragma once

#include "model/layer.h"

namespace halognn {

using BuildLayer = std::function<std::unique_ptr<Layer>(const LayerContext&)>;

// `first` gives the context's outputs, and `second` keeps that width.
std::unique_ptr<Layer> in_sequence(const LayerContext& context, const BuildLayer& first,
                                   const BuildLayer& second, bool relu_between);

// These three follow the context's spec, and may add nothing.
std::vector<Parameter> residual_parameters(const LayerShape& shape);
std::unique_ptr<Layer> with_residual(const LayerContext& context, const BuildLayer& inner);
std::vector<Parameter> norm_parameters(const LayerShape& shape, const std::string& prefix);

// The caller's epilogue must have ReLU if that is the spec's activation.
std::unique_ptr<Layer> with_norm_and_activation(const LayerContext& context,
                                                const std::string& norm_prefix,
                                                const BuildLayer& inner);

// How many that adds, each with a matrix of its own.
Count finishing_stages(const LayerSpec& spec);

// In norm.cpp and layers/linear.cpp.
std::unique_ptr<Layer> make_norm(const LayerContext& context);
std::unique_ptr<Layer> make_linear(const LayerContext& context);

// Sets `input` to its gradient, as Layer::backward must.
void pass_gradient_back(Device& device, MatrixId gradient, MatrixId input, Count width,
                        float relu_scale);

}  // namespace halognn
