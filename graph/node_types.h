// The types of a graph's nodes. Each has a range of the dataset's rows, and ids and features of its
// own.
#pragma once

#include <algorithm>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "graph/csr.h"
#include "graph/feature_names.h"

namespace halognn {

inline constexpr Count max_node_types = 4096;

struct NodeType {
  std::string name;
  GlobalId first_row = 0;
  Count nodes = 0;
  Count features = 0;
  bool sparse = false;
  FeatureNames feature_names;

  [[nodiscard]] bool has(GlobalId row) const { return row >= first_row && row < first_row + nodes; }
  bool operator==(const NodeType&) const = default;
};

// A graph of one set of nodes has none.
using NodeTypes = std::vector<NodeType>;

// These two need the types in the order of their rows, as a dataset has them.
inline Count type_at(const NodeTypes& types, GlobalId row) {
  return std::ranges::upper_bound(types, row, {}, &NodeType::first_row) - types.begin() - 1;
}
// Row t lists the places in `rows` that have type t.
Csr places_by_type(const NodeTypes& types, std::span<const GlobalId> rows);

// An id that no node of another type has.
inline std::string scoped_id(std::string_view type, std::string_view id) {
  return std::string(type).append(":").append(id);
}

// As the headers of datasets, shards and models store them. Reading refuses sizes that disagree.
nlohmann::json json_of(const NodeTypes& types);
NodeTypes node_types_in(const nlohmann::json& stored, Count features);

}  // namespace halognn
