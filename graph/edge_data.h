// What is known about each edge beyond its ends.
#pragma once

#include "graph/node_data.h"

namespace halognn {

// Each is empty, or has a value or a row for every edge.
struct EdgeData {
  std::vector<float> weights;
  std::vector<std::int32_t> types;
  DenseMatrix features;

  // How many numbers each edge has.
  [[nodiscard]] Count width() const {
    return (weights.empty() ? 0 : 1) + (types.empty() ? 0 : 1) + features.columns;
  }
  [[nodiscard]] bool empty() const { return width() == 0; }
  [[nodiscard]] std::span<const float> features_of(Count edge) const {
    return std::span(features.values).subspan(edge * features.columns, features.columns);
  }
  // Makes room for the kinds of data that `other` has.
  void reserve_like(const EdgeData& other, Count edges) {
    if (!other.weights.empty()) weights.reserve(edges);
    if (!other.types.empty()) types.reserve(edges);
    features.values.reserve(edges * other.features.columns);
  }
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
