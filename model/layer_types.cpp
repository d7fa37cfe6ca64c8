// The list of layer types, which the build makes from the names of the files in layers/.
#include <fmt/ranges.h>
#include <layer_list.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "model/layer.h"

namespace halognn {

#define HALOGNN_DECLARE(name) LayerType name##_layer();
#define HALOGNN_LIST(name) name##_layer(),

HALOGNN_LAYER_TYPES(HALOGNN_DECLARE)

namespace {

const std::vector<LayerType>& layer_types() {
  static const std::vector<LayerType> types{HALOGNN_LAYER_TYPES(HALOGNN_LIST)};
  return types;
}

}  // namespace

std::vector<std::string> layer_type_names() {
  std::vector<std::string> names;
  for (const LayerType& type : layer_types()) names.push_back(type.name);
  return names;
}

const LayerType& find_layer_type(const std::string& name) {
  for (const LayerType& type : layer_types()) {
    if (type.name == name) return type;
  }
  throw InputError("there is no model {:?}; use one of {}", name,
                   fmt::join(layer_type_names(), ", "));
}

bool uses_setting(const LayerSpec& spec, bool last, const std::string& key) {
  const bool follows = key == "width" || key == "norm" || key == "activation" || key == "dropout";
  return key == "type" || key == "residual" || (follows && !last) ||
         std::ranges::count(find_layer_type(spec.type).settings, key) > 0;
}

nlohmann::ordered_json used_settings(const LayerShape& shape) {
  const nlohmann::ordered_json all = settings_of(shape.spec);
  nlohmann::ordered_json used;
  for (const auto& [key, value] : all.items()) {
    if (uses_setting(shape.spec, shape.last, key) || (key == "width" && shape.spec.width != 0))
      used[key] = value;
  }
  return used;
}

}  // namespace halognn
