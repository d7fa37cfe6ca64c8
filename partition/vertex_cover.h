// A minimum vertex cover of a bipartite graph.
#pragma once

#include <vector>

#include "graph/csr.h"

namespace halognn {

struct VertexCover {
  std::vector<bool> rows;
  std::vector<bool> columns;
};

// Each entry of `edges` joins a row to a column.
VertexCover minimum_vertex_cover(const Graph& edges, Count columns);

}  // namespace halognn
