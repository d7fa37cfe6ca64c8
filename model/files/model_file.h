// A trained model on disk: safetensors, with PyTorch Geometric's names and our metadata.
#pragma once

#include <filesystem>

#include "graph/dataset.h"
#include "model/architecture.h"
#include "model/files/safetensors.h"
#include "model/inputs/feature_scaling.h"

namespace halognn {

using NodeKey = std::int64_t;  // A hash of a node's id.

struct Model {
  Architecture architecture;
  std::vector<std::string> class_names;
  std::vector<float> weights;
  bool multi_label = false;
  FeatureScaling scaling;
  std::vector<std::string> feature_names;  // As the training data had them.
  std::optional<bool> undirected;          // Every edge of the training graph had its reverse.
  std::optional<bool> weighted;            // Files before version 3 do not say.
  std::vector<std::string> edge_type_names;
  std::vector<std::string> edge_feature_names;
  std::uint64_t dataset_fingerprint =
      0;  // With learned rows, that of the dataset whose order they have.
  // For each feature that came from a table, the mean that stands in for an unknown value.
  std::vector<float> fills;
  std::vector<float> edge_fills;
  FeatureScaling edge_scaling;
  // Files before version 4 have none of the rest.
  float weight_unit = 1;  // Divides the edges' weights.
  std::optional<Count> positive_class;
  std::string metric;  // Which chose the weights.
  std::optional<FlagValues> import_flags;
  std::vector<NodeKey> row_keys;      // Of the learned rows.
  std::vector<NodeKey> trained_keys;  // Sorted. Of the training nodes of drawn splits.

  bool operator==(const Model&) const = default;
};

// Only a model of two classes has one.
std::optional<Count> positive_class_of(const Model& model);

// Everything but the weights and the keys, as JSON.
std::string describe_model(const Model& model);
Model described_model(const std::string& description);

// Whether halognn wrote the file.
bool has_description(const TensorFile& file);

std::string encode_model(const Model& model);
Model read_model(const std::filesystem::path& path);
// Of a file that is read already. `path` is for messages.
Model model_in(TensorFile file, const std::filesystem::path& path);

}  // namespace halognn
