// Kernel bodies that walk the rows of a sparse matrix.
#pragma once

#include "aggregate/cuda/long_rows.h"
#include "aggregate/hidden_links.h"
#include "base/activation.h"
#include "base/cuda/views.h"

namespace halognn::gpu {

// Some rows of a sparse matrix, from `first_row` on.
struct CsrView {
  Count first_row;
  Count rows;
  Span<std::int32_t> offsets;
  Span<std::int32_t> indices;
  Span<float> values;
};

// result (+)= matrix * input. A thread takes four columns, padding included.
struct SumRows {
  struct Operands {
    CsrView matrix;
    MatrixView input;
  };

  RowWork<std::int32_t> work;
  Operands operands;

  HALOGNN_HOST_DEVICE void operator()(Count index, Count quad) const {
    const auto task = work[index];
    if (task.skipped) return;
    Quad& target = task.target.quad(task.target_row, quad);
    Quad sums = task.accumulate ? target : Quad{};
    const auto end = static_cast<std::int32_t>(task.entries.end);
    for (auto at = static_cast<std::int32_t>(task.entries.first); at < end; ++at) {
      const float weight = operands.matrix.values[at];
      const Quad values = operands.input.quad(operands.matrix.indices[at], quad);
      for (int lane = 0; lane < 4; ++lane) sums.lanes[lane] += weight * values.lanes[lane];
    }
    target = sums;
  }
};

// Dropout on sparse features, stored by vertex or by feature. A row is shared among `lanes`.
struct DropEntries {
  static constexpr Count lanes = 32;

  CsrView source;
  Span<float> dropped;
  bool by_feature;
  Dropout dropout;
  Span<GlobalId> dataset_rows;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count lane) const {
    for (Count at = source.offsets[row] + lane; at < source.offsets[row + 1]; at += lanes) {
      const Count vertex = by_feature ? source.indices[at] : source.first_row + row;
      const Count feature = by_feature ? source.first_row + row : source.indices[at];
      const bool kept = dropout.keeps(dropout.row_key(dataset_rows[vertex]), feature);
      dropped[at] = kept ? source.values[at] * dropout.kept_scale() : 0;
    }
  }
};

// Sets the values of a graph's matrix from the `whole` ones, which it first saves if it must.
struct HideEntries {
  static constexpr Count lanes = 32;

  CsrView matrix;
  Span<float> whole;
  bool saves;
  HiddenLinks hidden;
  Span<GlobalId> source_rows;
  Span<GlobalId> destination_rows;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count lane) const {
    for (Count at = matrix.offsets[row] + lane; at < matrix.offsets[row + 1]; at += lanes) {
      if (saves) whole[at] = matrix.values[at];
      matrix.values[at] = whole[at] * hidden.factor(source_rows[matrix.indices[at]],
                                                    destination_rows[matrix.first_row + row]);
    }
  }
};

}  // namespace halognn::gpu
