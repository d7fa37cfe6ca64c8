#include "graph/node_types.h"

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "graph/dataset.h"

namespace halognn {

Csr places_by_type(const NodeTypes& types, std::span<const GlobalId> rows) {
  return group_by_row<LocalId>(std::ssize(types), [&](auto emit) {
    for (LocalId place = 0; place < std::ssize(rows); ++place)
      emit(type_at(types, rows[place]), place);
  });
}

nlohmann::json json_of(const NodeTypes& types) {
  nlohmann::json list = nlohmann::json::array();
  for (const NodeType& type : types) {
    list.push_back({{"name", type.name},
                    {"first_row", type.first_row},
                    {"nodes", type.nodes},
                    {"features", type.features},
                    {"sparse", type.sparse},
                    {"feature_names", type.feature_names.names},
                    {"feature_widths", type.feature_names.widths}});
  }
  return list;
}

NodeTypes node_types_in(const nlohmann::json& stored, Count features) {
  const auto require = [](bool fits) {
    if (!fits) throw InputError("its header has types of node that do not fit its sizes");
  };
  const auto within = [](Count size, Count lowest, Count highest) {
    return size >= lowest && size <= highest;
  };
  NodeTypes types;
  std::set<std::string> names;
  for (const nlohmann::json& own : stored) {
    types.push_back({own.at("name"), own.at("first_row"), own.at("nodes"), own.at("features"),
                     own.at("sparse"),
                     FeatureNames{own.at("feature_names"), own.at("feature_widths")}});
    const NodeType& type = types.back();
    const std::vector<Count>& widths = type.feature_names.widths;
    require(names.insert(type.name).second && std::ssize(types) <= max_node_types &&
            within(type.first_row, 0, max_nodes) && within(type.nodes, 1, max_nodes) &&
            within(type.features, 0, std::min(features, max_features)) &&
            widths.size() == type.feature_names.names.size() &&
            all_below(widths, type.features + 1) &&
            (widths.empty() ||
             std::accumulate(widths.begin(), widths.end(), Count{0}) == type.features));
    features -= type.features;
  }
  require(types.empty() || features == 0);
  return types;
}

}  // namespace halognn
