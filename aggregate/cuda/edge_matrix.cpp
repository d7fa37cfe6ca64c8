#include "aggregate/cuda/edge_matrix.h"

namespace halognn::gpu {
namespace {

// Calls visit(row, its distinct sources so far, source, summed weight), for several rows at once.
template <class Visit>
void for_each_distinct_edge(const ScaledEdges& scaled, Visit visit) {
  const Csr& edges = *scaled.edges;
#pragma omp parallel
  {
    std::vector<std::pair<LocalId, float>> sorted;
#pragma omp for schedule(dynamic, 1024)
    for (Count row = 0; row < edges.rows(); ++row) {
      if (scaled.destination_scale[row] == 0) continue;
      sorted.clear();
      for (Count edge = edges.offsets[row]; edge < edges.offsets[row + 1]; ++edge)
        sorted.emplace_back(edges.entries[edge], scale_at(scaled.weights, edge));
      if (!std::is_sorted(sorted.begin(), sorted.end())) std::sort(sorted.begin(), sorted.end());
      Count distinct = 0;
      for (auto edge = sorted.begin(); edge != sorted.end();) {
        const LocalId source = edge->first;
        double weight = 0;
        for (; edge != sorted.end() && edge->first == source; ++edge) weight += edge->second;
        visit(row, distinct++, source, static_cast<float>(weight));
      }
    }
  }
}

}  // namespace

SparseMatrix edge_matrix(const ScaledEdges& scaled) {
  SparseMatrix matrix{scaled.sources, std::vector<Count>(scaled.edges->rows() + 1)};
  for_each_distinct_edge(scaled, [&](Count row, Count place, LocalId /*source*/, float /*weight*/) {
    matrix.offsets[row + 1] = place + 1;
  });
  std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
  matrix.indices.resize(matrix.offsets.back());
  matrix.values.resize(matrix.offsets.back());
  for_each_distinct_edge(scaled, [&](Count row, Count place, LocalId source, float weight) {
    const Count at = matrix.offsets[row] + place;
    matrix.indices[at] = source;
    matrix.values[at] = weight * scaled.source_scale[source] * scaled.destination_scale[row];
  });
  return matrix;
}

}  // namespace halognn::gpu
