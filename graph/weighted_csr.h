// Edges within a shard, with their weights if the dataset has any.
#pragma once

#include "graph/csr.h"

namespace halognn {

struct WeightedCsr : Csr {
  std::vector<float> weights;  // Empty stands for ones.

  [[nodiscard]] float weight(Count edge) const { return weights.empty() ? 1 : weights[edge]; }
  // Adds edges [first, end) of `from` to the open row.
  void append(const WeightedCsr& from, Count first, Count end) {
    entries.insert(entries.end(), from.entries.begin() + first, from.entries.begin() + end);
    if (!from.weights.empty())
      weights.insert(weights.end(), from.weights.begin() + first, from.weights.begin() + end);
  }
  bool operator==(const WeightedCsr&) const = default;
};

// Leaves out the rows for which keeps(row) is false.
template <class Keeps>
WeightedCsr transposed_where(const WeightedCsr& edges, Count columns, Keeps keeps) {
  const auto grouped = [&](auto value_of) {
    return group_by_row<decltype(value_of(0, 0))>(columns, [&](auto emit) {
      for (LocalId row = 0; row < edges.rows(); ++row) {
        if (!keeps(row)) continue;
        for (Count edge = edges.offsets[row]; edge < edges.offsets[row + 1]; ++edge)
          emit(edges.entries[edge], value_of(row, edge));
      }
    });
  };
  WeightedCsr flipped{grouped([](LocalId row, Count /*edge*/) { return row; })};
  if (!edges.weights.empty())
    flipped.weights =
        grouped([&](LocalId /*row*/, Count edge) { return edges.weights[edge]; }).entries;
  return flipped;
}

}  // namespace halognn
