// What is known about each edge beyond its ends.
#pragma once

#include "graph/node_data.h"

namespace halognn {

// Each is empty, or has a value or a row for every edge.
struct EdgeData {
  std::vector<float> weights;
  std::vector<std::int32_t> types;
  DenseMatrix features;

  [[nodiscard]] bool empty() const {
    return weights.empty() && types.empty() && features.columns == 0;
  }
  [[nodiscard]] std::span<const float> features_of(Count edge) const {
    return std::span(features.values).subspan(edge * features.columns, features.columns);
  }
  // `from` may be this.
  void append(const EdgeData& from, Count edge) {
    if (!from.weights.empty()) weights.push_back(from.weights[edge]);
    if (!from.types.empty()) types.push_back(from.types[edge]);
    features.columns = from.features.columns;
    for (Count column = 0; column < features.columns; ++column)
      features.values.push_back(from.features_of(edge)[column]);
  }
  bool operator==(const EdgeData&) const = default;
};

}  // namespace halognn
