// A trained model on disk: safetensors, with PyTorch Geometric's names and our metadata.
//
// This is version 9. The tensors are float32, but for batch norm's int64 counter. A layer's are
// named in its file in model/layers, a decoder's in model/decoder.h, and all others in
// model/architecture.h. The metadata key "format" is "pt", and the key "halognn" holds this JSON:
//
//   version, checksum      The checksum covers this JSON, the weights and the hashes below.
//   layer_settings         Each layer's, under the keys of model/layer_spec.h. A stem is the first
//                          of them, and a head the last.
//   stem, head, degree-input, label-input
//                          The values of those flags.
//   model, hidden, layers  The type of the first layer after any stem, the first width, and the
//                          length of layer_settings.
//   features, feature_names, edge_features, edge_feature_names, edge_type_names, weighted,
//   undirected, import_flags
//                          What the training data had. The last three are null if unknown.
//   learned_rows           Whether `features` counts nodes instead.
//   dataset_fingerprint    That of the dataset in whose order any learned rows are.
//   task, class_names, multi_label, positive_class
//                          What the outputs mean. The names may be those of labels or targets.
//   metric                 The score that chose the epoch.
//   target_means, target_deviations
//                          A regression predicts the mean plus the deviation times the output.
//   decoder                "none", "dot" or "mlp".
//   ordered_pairs          Whether an mlp tells a pair from its reverse.
//   weighted_sums          Whether the edges' weights count in other sums than gcn's too.
//   feature_weights        Whether the edges' one feature is their weight.
//   weight_unit            What divides the edges' weights.
//   feature_fills          For data from tables, what replaces NaN in each feature before scaling.
//   normalize              The kind of scaling, which another program must apply itself.
//   feature_means, feature_deviations
//                          A feature becomes (x - mean) / deviation. They are empty if none does.
//   feature_knots          For "quantile", each column's `values` and `scores`, as numpy.interp
//                          takes them. A column without any is left alone.
//   edge_feature_fills, edge_normalize, edge_feature_means, edge_feature_deviations,
//   edge_feature_knots     The same for the edges' features.
//   node_types             The types as a dataset lists them. Each also has its own five keys of
//                          fills and scaling.
//   type_width             The width that the types are brought to.
//   example_types          The labelled type, or the two at the ends of a pair.
//
// Two more metadata keys know nodes by a 64-bit hash of their ids, or with types of TYPE:ID. Each
// hash takes 16 hexadecimal digits, and a key without any is absent.
//
//   halognn_rows           The nodes of the learned rows, type by type.
//   halognn_trained        The training nodes of the drawn splits that the model learnt from, or a
//                          sample of its pairs, as in model/inputs/pair_keys.h.
//
// The safetensors library reads at most 100 MB of metadata, so only halognn opens a model with over
// six million hashes.
//
// A file of an earlier version may lack the knots, and differs in these ways:
//
//   Before 9   A layer has `residual` in place of `skip`. There is no stem, head or further input.
//   Before 8   There are no types of node.
//   Before 7   The task is the classes of nodes, so there are no targets and no decoder.
//   Before 6   No layer is a formula.
//   Before 5   The checksum covers only the numbers, and not the JSON.
//   Before 4   There are no fills, edge scaling, weighted sums, weight unit, positive class,
//              metric, import flags or hashes.
//   Before 3   The model is a plain stack of gcn, sage or sage-gcn, which `model`, `hidden` and
//              `layers` describe. It has no learned rows, and says nothing of the edges' data.
//   Before 2   There is no multi_label, scaling, feature_names or undirected.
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
  std::optional<bool> weighted;            // The earliest files do not say.
  std::vector<std::string> edge_type_names;
  std::vector<std::string> edge_feature_names;
  // Learned rows are in the order of the dataset that has this fingerprint.
  std::uint64_t dataset_fingerprint = 0;
  // For each feature that came from a table, the mean that stands in for an unknown value.
  std::vector<float> fills;
  std::vector<float> edge_fills;
  FeatureScaling edge_scaling;
  float weight_unit = 1;  // Divides the edges' weights.
  std::optional<Count> positive_class;
  std::string metric;  // The name of the metric that chose the weights.
  std::optional<FlagValues> import_flags;
  std::vector<NodeKey> row_keys;      // The nodes that the learned rows belong to, type by type.
  std::vector<NodeKey> trained_keys;  // The training nodes of drawn splits, or some pairs, sorted.
  TaskKind task = TaskKind::classes;
  TargetScaling target_scaling;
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
