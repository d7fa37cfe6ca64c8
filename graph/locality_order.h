// An order of vertices in which neighbours lie close, so that aggregation finds its rows in cache.
#pragma once

#include <vector>

#include "graph/csr.h"

namespace halognn {

// Lists every vertex once: small communities together, and related communities side by side.
// The result depends on the graph alone, not on the number of threads.
std::vector<PackedId> locality_order(const Graph& graph);

}  // namespace halognn
