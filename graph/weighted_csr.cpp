#include "graph/weighted_csr.h"

#include <tuple>

namespace halognn {

void WeightedCsr::sort_rows() {
  if (weights.empty()) return Csr::sort_rows();
#pragma omp parallel for schedule(dynamic, 256)
  for (Count row = 0; row < rows(); ++row) {
    std::vector<std::pair<LocalId, float>> edges;
    for (Count at = offsets[row]; at < offsets[row + 1]; ++at)
      edges.emplace_back(entries[at], weights[at]);
    std::stable_sort(edges.begin(), edges.end(),
                     [](auto left, auto right) { return left.first < right.first; });
    for (Count at = offsets[row]; at < offsets[row + 1]; ++at)
      std::tie(entries[at], weights[at]) = edges[at - offsets[row]];
  }
}

}  // namespace halognn
