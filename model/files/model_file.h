// A trained model on disk: safetensors, with PyTorch Geometric's names and our metadata.
#pragma once

#include <filesystem>

#include "graph/dataset.h"
#include "model/architecture.h"
#include "model/files/safetensors.h"
#include "model/inputs/feature_scaling.h"
#include "model/inputs/target_scaling.h"

namespace halognn {

using NodeKey = std::int64_t;  // A hash of a node's id.

// What one type's features pass through, as Model::fills and Model::scaling say for all nodes.
struct TypeInputs {
  std::vector<float> fills;
  FeatureScaling scaling;

  bool operator==(const TypeInputs&) const = default;
};

struct Model {
  Architecture architecture;
  std::vector<std::string> class_names;  // Or those of the labels, or of the targets.
  std::vector<float> weights;
  bool multi_label = false;
  FeatureScaling scaling;
  std::vector<std::string> feature_names;  // They are those of the training data.
  std::optional<bool> undirected;          // Every edge of the training graph had its reverse.
  std::optional<bool> weighted;            // Files before version 3 do not say.
  std::vector<std::string> edge_type_names;
  std::vector<std::string> edge_feature_names;
  // Learned rows are in the order of the dataset that has this fingerprint.
  std::uint64_t dataset_fingerprint = 0;
  // For each feature that came from a table, the mean that stands in for an unknown value.
  std::vector<float> fills;
  std::vector<float> edge_fills;
  FeatureScaling edge_scaling;
  // Files before version 4 have none of the rest.
  float weight_unit = 1;  // Divides the edges' weights.
  std::optional<Count> positive_class;
  std::string metric;  // The name of the metric that chose the weights.
  std::optional<FlagValues> import_flags;
  std::vector<NodeKey> row_keys;      // The nodes that the learned rows belong to, type by type.
  std::vector<NodeKey> trained_keys;  // The training nodes of drawn splits, or some pairs, sorted.
  // Files before version 7 have only classes of nodes.
  TaskKind task = TaskKind::classes;
  TargetScaling target_scaling;
  // Files before version 8 have no types of node.
  std::vector<TypeInputs> type_inputs;
  std::vector<std::string> example_types;  // The labelled one, or those at the ends of a pair.

  [[nodiscard]] bool has_edge_labels() const {
    return architecture.decoder && task != TaskKind::links;
  }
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
// The model in a file that has been read already. `path` is only for messages.
Model model_in(TensorFile file, const std::filesystem::path& path);

}  // namespace halognn
