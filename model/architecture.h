// The shape of a model, and the named parameters that follow from it.
#pragma once

#include <vector>

#include "comm/halo/sum_rule.h"
#include "model/layer_spec.h"

namespace halognn {

inline constexpr Count max_learned_rows = 1 << 30;

// A layer in its place. Its parameters depend on nothing else.
struct LayerShape {
  LayerSpec spec;
  Count inputs = 0;
  Count outputs = 0;
  bool first = false;
  bool last = false;
  Count edge_types = 0;
  Count edge_features = 0;
  bool weighted_sums = false;
};

struct Architecture {
  std::vector<LayerSpec> layers;  // The last has the width of the classes, once they are known.
  Count features = 0;
  Count edge_types = 0;
  Count edge_features = 0;
  // The data has no features. Each node is then one, so the first layer learns a row for each.
  bool learned_rows = false;
  // Every fixed sum or mean goes by the edges' weights, and not only gcn's.
  bool weighted_sums = false;
  bool feature_weights = false;  // The edges' one feature is their weight.

  [[nodiscard]] Count depth() const { return std::ssize(layers); }
  [[nodiscard]] Count classes() const { return layers.back().width; }
  [[nodiscard]] Count inputs_of(Count layer) const {
    return layer == 0 ? features : outputs_of(layer - 1);
  }
  [[nodiscard]] Count outputs_of(Count layer) const { return layers[layer].width; }
  [[nodiscard]] LayerShape shape_of(Count layer) const {
    return {layers[layer],        inputs_of(layer), outputs_of(layer), layer == 0,
            layer == depth() - 1, edge_types,       edge_features,     weighted_sums};
  }
  bool operator==(const Architecture&) const = default;
};

Architecture uniform_architecture(const LayerSpec& spec, Count depth, Count features = 0,
                                  Count classes = 0);

struct Parameter {
  // Which of its last two axes runs over the layer's inputs.
  enum class InputAxis { none, last, before_last };
  // In the order in which a model's weights hold them. The last two are not learnt by gradient.
  enum class Role { per_node, shared, state, counter };

  std::string name;
  std::vector<Count> shape;
  double initial_bound = 0;  // Initial values are uniform within this of `initial_centre`.
  InputAxis input_axis = InputAxis::none;
  double initial_centre = 0;
  Role role = Role::shared;
  Count layer = 0;
  Count offset = 0;  // In the one array that holds all of a model's weights.

  [[nodiscard]] Count size() const;
};

// Under PyTorch Geometric's names. Refuses settings that do not fit together.
std::vector<Parameter> parameters_of(const Architecture& architecture);
Count weight_count(const Architecture& architecture);

// What precedes the names of a layer's own parameters, and of its norm's.
std::string layer_prefix(const Architecture& architecture, Count layer);
std::string norm_prefix(Count layer);

GraphNeeds needs_of(const LayerShape& shape);
GraphNeeds needs_of(const Architecture& architecture);
bool reads_edge_features(const Architecture& architecture);
bool has_norm(const Architecture& architecture, Norm norm);
bool takes_sparse_input(const Architecture& architecture);

// Keeps the uses of a run's seed apart.
enum class SeedUse { initial_weights, dropout, wire_rounding, attention_dropout };

}  // namespace halognn
