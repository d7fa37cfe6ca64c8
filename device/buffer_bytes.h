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

// A GPU has a task of 16 bytes for each row, and for each piece of a long one.
inline Count task_bytes(const Csr& edges) { return 16 * edges.rows() + edges.size() / 8; }

// A GPU stores a value for each edge, in place of the scales, and its offsets have 32 bits. That
// makes 8 bytes an edge.
inline Count buffer_bytes(const ScaledEdges& scaled) {
  const Csr& edges = *scaled.edges;
  return task_bytes(edges) + buffer_bytes(edges.offsets) / 2 + 2 * buffer_bytes(edges.entries);
}

// A GPU also stores the destination of each edge that has values. An edge then takes 20 bytes
// there, and otherwise 8.
inline Count buffer_bytes(const EdgeSet& edges, bool on_gpu = true) {
  Count bytes = buffer_bytes(edges.outgoing_edges);
  for (const Csr* order : {edges.incoming.get(), &edges.outgoing})
    bytes += on_gpu ? task_bytes(*order) + buffer_bytes(order->entries) : buffer_bytes(*order);
  return bytes + (on_gpu && edges.have_values ? buffer_bytes(edges.incoming->entries) : 0);
}

}  // namespace halognn
