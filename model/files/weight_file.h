// A model's weights as named tensors.
#pragma once

#include "model/architecture.h"
#include "model/files/safetensors.h"

namespace halognn {

std::map<std::string, Tensor> tensors_of(const Architecture& architecture,
                                         const std::vector<float>& weights);

// Refuses tensors that are not exactly the parameters, and lists every difference. `path` is for
// messages. It also knows the names that older PyG, OGB's scripts and hand-written
// models use.
std::vector<float> weights_in(std::map<std::string, Tensor> tensors,
                              const Architecture& architecture, const std::filesystem::path& path);

}  // namespace halognn
