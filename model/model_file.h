// A trained model on disk: safetensors, with PyTorch Geometric's names and our metadata.
#pragma once

#include <filesystem>

#include "model/architecture.h"
#include "model/normalisation.h"
#include "model/safetensors.h"

namespace halognn {

struct Model {
  Architecture architecture;
  std::vector<std::string> class_names;
  std::vector<float> weights;
  bool multi_label = false;
  Normalisation normalisation;
  std::vector<std::string> feature_names;  // As the training data had them.
  bool undirected = false;                 // Every edge of the training graph had its reverse.
  std::optional<bool> weighted;            // Files before version 3 do not say.
  std::vector<std::string> edge_type_names;
  std::vector<std::string> edge_feature_names;
  std::uint64_t dataset_fingerprint = 0;  // Only with learned rows, which fit no other data.
  // For each feature that came from a table, the mean that stands in for an unknown value.
  std::vector<float> fills;
  std::vector<float> edge_fills;

  bool operator==(const Model&) const = default;
};

// Everything but the weights, as JSON.
std::string describe_model(const Model& model);
Model described_model(const std::string& description);

// What a file says of its weights, if halognn wrote it.
std::optional<Model> description_in(const TensorFile& file);

std::string encode_model(const Model& model);
Model read_model(const std::filesystem::path& path);

}  // namespace halognn
