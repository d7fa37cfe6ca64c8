// A trained model on disk: safetensors, with PyTorch Geometric's names and our metadata.
#pragma once

#include <filesystem>

#include "model/architecture.h"

namespace halognn {

struct Model {
  Architecture architecture;
  std::vector<std::string> class_names;
  std::vector<float> weights;

  bool operator==(const Model&) const = default;
};

std::string encode_model(const Model& model);
Model read_model(const std::filesystem::path& path);

// Reads any safetensors file that holds exactly the parameters of `architecture`.
std::vector<float> read_weights(const std::filesystem::path& path,
                                const Architecture& architecture);

}  // namespace halognn
