// A model's weights as named tensors.
#pragma once

#include "model/architecture.h"
#include "model/files/safetensors.h"

namespace halognn {

std::map<std::string, Tensor> tensors_of(const Architecture& architecture,
                                         const std::vector<float>& weights);

// Refuses tensors that are not exactly the parameters, and lists every difference. `path` is for
// messages. It also knows the names that older PyG, OGB's scripts and hand-written models use:
// - the prefixes module., _orig_mod. and model.;
// - numbered layers, such as conv1, skip1 and bn1, where lin1 and lin2 may be stem and head;
// - lins for the list of linear skips, and bns for that of the norms;
// - a batch norm without PyG's .module;
// - nn.0 and nn.2 for gin's linear layers, and lin_src and lin_dst for gat's, if they are equal.
// A batch norm's counter may be missing.
std::vector<float> weights_in(std::map<std::string, Tensor> tensors,
                              const Architecture& architecture, const std::filesystem::path& path);

}  // namespace halognn
