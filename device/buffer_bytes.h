// What a device needs for each kind of buffer.
#pragma once

#include "base/slab_matrix.h"
#include "device/device.h"

namespace halognn {

template <class T>
Count buffer_bytes(const std::vector<T>& values) {
  return std::ssize(values) * Count{sizeof(T)};
}

inline Count matrix_bytes(Count rows, Count columns, Precision precision) {
  return SlabMatrix{nullptr, rows, columns, precision}.bytes();
}

// With its transpose, which a gradient adds.
inline Count buffer_bytes(const SparseMatrix& matrix) {
  return buffer_bytes(matrix.offsets) + 6 * buffer_bytes(matrix.values);
}

inline Count buffer_bytes(const Csr& edges) {
  return buffer_bytes(edges.offsets) + buffer_bytes(edges.entries);
}

// A GPU stores a value for each edge, in place of the scales.
inline Count buffer_bytes(const ScaledEdges& edges) {
  return buffer_bytes(*edges.edges) + edges.edges->size() * Count{sizeof(float)};
}

// A GPU also stores each edge's destination.
inline Count buffer_bytes(const EdgeSet& edges, bool on_gpu = true) {
  return buffer_bytes(*edges.incoming) + buffer_bytes(edges.outgoing) +
         buffer_bytes(edges.outgoing_edges) + (on_gpu ? buffer_bytes(edges.incoming->entries) : 0);
}

}  // namespace halognn
