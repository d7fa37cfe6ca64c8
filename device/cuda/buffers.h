// A GPU's buffers, and their views.
#pragma once

#include "aggregate/cuda/walkable_edges.h"
#include "device/buffer_table.h"
#include "device/cuda/coded_mailbox.h"
#include "device/cuda/sparse_features.h"

namespace halognn::gpu {

struct Dense {
  Room memory;
  MatrixView view;
};

class Buffers : public BufferTable<Dense, SparseFeatures, Array<float>, Array<std::int64_t>, Sparse,
                                   WalkableEdges, CodedMailbox> {
 public:
  MatrixView operator()(MatrixId matrix) { return matrix ? get<Dense>(matrix).view : MatrixView{}; }
  Span<float> operator()(FloatsId buffer) {
    return buffer ? get<Array<float>>(buffer).span() : Span<float>{};
  }
  Span<std::int64_t> operator()(IntegersId buffer) {
    return buffer ? get<Array<std::int64_t>>(buffer).span() : Span<std::int64_t>{};
  }
  Span<float> operator()(const FloatRange& range) {
    return (*this)(range.buffer).part(range.offset, range.size);
  }
  Epilogue operator()(const op::Epilogue& epilogue) {
    return {(*this)(epilogue.bias), epilogue.activation, (*this)(epilogue.dataset_rows)};
  }
};

}  // namespace halognn::gpu
