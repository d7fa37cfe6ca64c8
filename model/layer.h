// What a layer type provides, and what it is given. Layers know nothing of ranks or hardware.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "comm/distributed_graph.h"
#include "model/architecture.h"

namespace halognn {

class Layer {
 public:
  virtual ~Layer() = default;

  // Collective work on a constant input, which is done once, before there are weights.
  virtual void prepare() {}
  // Sets the output. The caller has put the activation in `epilogue`; the bias is the layer's.
  virtual void forward(const Pass& pass, op::Epilogue epilogue) = 0;
  // Finds the gradient in the output's place, and sets those of its parameters. Unless the layer is
  // the first, it then overwrites its input with the input's gradient. If `relu_scale` is not
  // zero, the input came from ReLU and a dropout with that factor, and it goes back through them
  // too.
  virtual void backward(float relu_scale) = 0;
};

struct BoundParameter {
  FloatRange values;
  FloatRange gradient;

  [[nodiscard]] op::LinearGradient::Term term_for(MatrixId output_gradient) const {
    return {output_gradient, values, gradient};
  }
};

struct LayerContext : LayerShape {
  Device& device;
  DistributedGraph& graph;
  Count rows;
  Matrix input;
  Matrix output;
  bool trains;
  bool sparse_input;
  bool constant_input;      // The same in every pass.
  bool training_rows_only;  // A training pass reads the output at no others.
  std::uint64_t dropout_key;
  std::string prefix;
  const std::map<std::string, BoundParameter>& parameters;
  // One matrix of each width serves all layers, so it keeps nothing between calls.
  std::function<Matrix(Count width)> scratch;

  [[nodiscard]] BoundParameter parameter(const std::string& name) const {
    return parameters.at(prefix + name);
  }
  [[nodiscard]] Matrix new_matrix(Count width) const { return device.zero_matrix(rows, width); }
  [[nodiscard]] Floats new_floats(Count size) const {
    return device.floats(std::vector<float>(size));
  }
  // Where the input's gradient goes.
  [[nodiscard]] MatrixId input_gradient() const { return first ? MatrixId{} : input.id(); }
};

struct LayerType {
  std::string name;
  std::vector<std::string> settings;  // The keys that it reads, beyond those of every layer.
  std::vector<Parameter> (*parameters)(const LayerShape& shape);
  GraphNeeds (*needs)(const LayerShape& shape);
  std::unique_ptr<Layer> (*build)(const LayerContext& context);
  bool (*takes_sparse_input)(const LayerSpec& spec) = [](const LayerSpec& /*spec*/) {
    return true;
  };
  // What it holds besides its weights and output, for the check that a model fits.
  double (*other_floats)(const LayerShape& shape, Count vertices, Count edges) =
      [](const LayerShape& /*shape*/, Count /*vertices*/, Count /*edges*/) { return 0.0; };
  const char* module = "convs";    // PyG's name for the list of such layers.
  bool projects_residual = false;  // Even where the widths agree.
};

std::vector<std::string> layer_type_names();
const LayerType& find_layer_type(const std::string& name);
// Whether a layer's results depend on the setting with this key.
bool uses_setting(const LayerSpec& spec, bool last, const std::string& key);
// Those settings, and the width once it is known.
nlohmann::ordered_json used_settings(const LayerShape& shape);

// A matrix [outputs, inputs] on a layer's input, which starts within plus or minus `bound`.
inline Parameter input_weight(std::string name, Count outputs, Count inputs, double bound) {
  return {std::move(name), {outputs, inputs}, bound, Parameter::InputAxis::last};
}
inline double glorot_bound(Count rows, Count columns) {
  return std::sqrt(ratio(6, rows + columns));
}
// That of torch.nn.Linear.
inline double fan_in_bound(Count inputs) { return std::sqrt(ratio(1, inputs)); }

}  // namespace halognn
