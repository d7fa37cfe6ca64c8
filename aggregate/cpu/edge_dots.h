// The dot product of the rows at the two ends of each edge.
#pragma once

#include "base/slab_matrix.h"
#include "graph/csr.h"

namespace halognn {

// The two matrices have one width and precision.
void find_edge_dots(const Csr& edges, const SlabMatrix& sources, const SlabMatrix& destinations,
                    std::span<float> dots);

}  // namespace halognn
