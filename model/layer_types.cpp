// The list of layer types. Each is defined in a file of its own under layers/.
#include <fmt/ranges.h>

#include "base/error.h"
#include "model/layer.h"

namespace halognn {

LayerType gcn_layer();
LayerType sage_layer();
LayerType sage_gcn_layer();

namespace {

const std::vector<LayerType>& layer_types() {
  static const std::vector<LayerType> types{gcn_layer(), sage_layer(), sage_gcn_layer()};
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
