#include "model/architecture.h"

#include <fmt/format.h>

#include <functional>
#include <numeric>

#include "model/stages.h"

namespace halognn {
namespace {

void lay_end_to_end(std::vector<Parameter>& parameters) {
  std::stable_sort(
      parameters.begin(), parameters.end(),
      [](const Parameter& left, const Parameter& right) { return left.role < right.role; });
  Count offset = 0;
  for (Parameter& parameter : parameters)
    parameter.offset = std::exchange(offset, offset + parameter.size());
}

}  // namespace

Architecture uniform_architecture(const LayerSpec& spec, Count depth, Count features,
                                  Count classes) {
  Architecture architecture{std::vector(depth, spec), features};
  architecture.layers.back().width = classes;
  return architecture;
}

Count Parameter::size() const {
  return std::accumulate(shape.begin(), shape.end(), Count{1}, std::multiplies());
}

std::string layer_prefix(const Architecture& architecture, Count layer) {
  return fmt::format("{}.{}.", find_layer_type(architecture.layers[layer].type).module, layer);
}

std::string norm_prefix(Count layer) { return fmt::format("norms.{}.", layer); }

std::vector<Parameter> parameters_of(const Architecture& architecture) {
  std::vector<Parameter> all;
  for (Count layer = 0; layer < architecture.depth(); ++layer) {
    const auto add = [&](const std::string& prefix, std::vector<Parameter> parameters) {
      for (Parameter& parameter : parameters) {
        parameter.name.insert(0, prefix);
        parameter.layer = layer;
        if (layer == 0 && architecture.learned_rows &&
            parameter.input_axis != Parameter::InputAxis::none)
          parameter.role = Parameter::Role::per_node;
        all.push_back(std::move(parameter));
      }
    };
    const LayerShape shape = architecture.shape_of(layer);
    add(layer_prefix(architecture, layer), find_layer_type(shape.spec.type).parameters(shape));
    add(layer_prefix(architecture, layer), residual_parameters(shape));
    if (!shape.last) add("", norm_parameters(shape, norm_prefix(layer)));
  }
  lay_end_to_end(all);
  return all;
}

Count weight_count(const Architecture& architecture) {
  const Parameter last = parameters_of(architecture).back();
  return last.offset + last.size();
}

GraphNeeds needs_of(const LayerShape& shape) {
  return find_layer_type(shape.spec.type).needs(shape);
}

GraphNeeds needs_of(const Architecture& architecture) {
  GraphNeeds all;
  for (Count layer = 0; layer < architecture.depth(); ++layer) {
    GraphNeeds needs = needs_of(architecture.shape_of(layer));
    all.sums.merge(needs.sums);
    all.walks.merge(needs.walks);
    all.edge_weights |= needs.edge_weights;
    all.edge_features |= needs.edge_features;
  }
  return all;
}

bool reads_edge_features(const Architecture& architecture) {
  return architecture.feature_weights || needs_of(architecture).edge_features;
}

bool has_norm(const Architecture& architecture, Norm norm) {
  return std::ranges::any_of(architecture.layers, [&](const LayerSpec& spec) {
    return spec.norm == norm && uses_setting(spec, &spec == &architecture.layers.back(), "norm");
  });
}

bool takes_sparse_input(const Architecture& architecture) {
  const LayerSpec& first = architecture.layers.front();
  return find_layer_type(first.type).takes_sparse_input(first);
}

}  // namespace halognn
