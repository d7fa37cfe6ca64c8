// A trained model on disk: safetensors, with PyTorch Geometric's names and our metadata.
#pragma once

#include <filesystem>

#include "model/architecture.h"
#include "model/normalisation.h"

namespace halognn {

struct Model {
  Architecture architecture;
  std::vector<std::string> class_names;
  std::vector<float> weights;
  bool multi_label = false;
  Normalisation normalisation;
  std::vector<std::string> feature_names;  // As the training data had them.
  bool undirected = false;                 // Every edge of the training graph had its reverse.

  bool operator==(const Model&) const = default;
};

// Everything but the weights, as JSON.
std::string describe_model(const Model& model);
Model described_model(const std::string& description);

std::string encode_model(const Model& model);
Model read_model(const std::filesystem::path& path);

// Reads any safetensors file that holds exactly the parameters of `architecture`.
std::vector<float> read_weights(const std::filesystem::path& path,
                                const Architecture& architecture);

}  // namespace halognn
