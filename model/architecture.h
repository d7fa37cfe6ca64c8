// The shape of a model, and the program and named parameters that follow from it.
//
// Each type of layer names its own tensors, in its file in layers/. These are the others. LAYER
// counts from 0 and leaves out the stem, and NAME.* stands for NAME.weight and NAME.bias.
//
//   stem.*, head.*          The linear layers before and after the stack.
//   convs.LAYER.res.weight  The matrix of an identity skip that needs one. It has the prefix of its
//                           layer's own tensors.
//   skips.LAYER.*           A linear skip.
//   norms.LAYER.*           A layer norm.
//   norms.LAYER.module.*    A batch norm, with running_mean, running_var and num_batches_tracked.
//   degree_input.NAME, label_input.NAME
//                           The twins of the first layer, for each tensor NAME of its type.
//   encoders.TYPE.*         A type of node with features, as torch.nn.Linear.
//   embeddings.TYPE.weight  A type without, as torch.nn.Embedding.
#pragma once

#include <vector>

#include "graph/node_types.h"
#include "model/decoder.h"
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
  bool ends_run = false;  // The next layer, if there is one, has another type.
};

// What a model has beside its stack of layers.
struct Additions {
  bool stem = false;
  bool head = false;
  bool degree_input = false;
  float label_input = 0;  // The share of the training labels that each epoch is shown.

  bool operator==(const Additions&) const = default;

  Settings settings();
};

struct Architecture {
  // A stem is the first of them, and a head the last.
  // Without a decoder, the last has the width of the classes or targets, once they are known.
  std::vector<LayerSpec> layers;
  Count features = 0;
  Count edge_types = 0;
  Count edge_features = 0;
  // The data has no features. Each node is then one, so the first layer learns a row for each.
  bool learned_rows = false;
  // Every fixed sum or mean goes by the edges' weights, and not only gcn's.
  bool weighted_sums = false;
  bool feature_weights = false;  // The edges' one feature is their weight.
  Decoder decoder;
  // Each type's features, or its learned rows if it has none, become `type_width` columns before
  // the first layer. The types' rows are those of the data that the model last met.
  NodeTypes node_types;
  Count type_width = 0;
  Additions additions;

  [[nodiscard]] bool is_typed() const { return !node_types.empty(); }
  [[nodiscard]] Count depth() const { return std::ssize(layers); }
  // The layers between the stem and the head.
  [[nodiscard]] std::span<const LayerSpec> stack() const {
    return {layers.begin() + (additions.stem ? 1 : 0), layers.end() - (additions.head ? 1 : 0)};
  }
  [[nodiscard]] bool reads_labels() const { return additions.label_input > 0; }
  [[nodiscard]] Count outputs() const { return decoder ? decoder.outputs : layers.back().width; }
  [[nodiscard]] Count inputs_of(Count layer) const {
    return layer > 0 ? outputs_of(layer - 1) : is_typed() ? type_width : features;
  }
  [[nodiscard]] Count outputs_of(Count layer) const { return layers[layer].width; }
  [[nodiscard]] LayerShape shape_of(Count layer) const {
    const bool last = layer == depth() - 1;
    return {layers[layer],
            inputs_of(layer),
            outputs_of(layer),
            layer == 0,
            last,
            edge_types,
            edge_features,
            last || layers[layer + 1].type != layers[layer].type};
  }
  bool operator==(const Architecture&) const = default;
};

Architecture uniform_architecture(const LayerSpec& spec, Count depth, Count features = 0,
                                  Count classes = 0);

// Refuses settings that do not fit together. A program that does not train has no dropout.
Program program_of(const Architecture& architecture, bool trains = true, float input_dropout = 0,
                   bool sums_vary = false);

// They have PyTorch Geometric's names, and are in the order in which a model's weights hold them.
std::vector<Parameter> parameters_of(const Architecture& architecture);
Count weight_count(const Architecture& architecture);

// The nodes that have learned rows. Without types they are all nodes, under no name, or none.
NodeTypes learned_types(const Architecture& architecture);
Count learned_row_count(const Architecture& architecture);

// What precedes the names of a layer's own parameters.
std::string layer_prefix(const Architecture& architecture, Count layer);
// The name of the norm that follows a layer.
std::string norm_name(const Architecture& architecture, Count layer);
// What precedes the names of its linear skip.
std::string skip_prefix(const Architecture& architecture, Count layer);

GraphNeeds needs_of(const Architecture& architecture);
bool reads_edge_features(const Architecture& architecture);
bool has_batch_norm(const Architecture& architecture);

}  // namespace halognn
