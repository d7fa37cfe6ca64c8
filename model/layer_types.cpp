// The list of layer types, which the build makes from the names of the files in layers/.
#include <fmt/ranges.h>
#include <layer_list.h>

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

}  // namespace halognn
