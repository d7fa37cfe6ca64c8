// Kernel bodies that walk the rows of a sparse matrix.
#pragma once

#include "aggregate/cuda/row_work.h"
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

struct SumOperands {
  CsrView matrix;
  MatrixView input;  // It is padded.
  Epilogue epilogue;
};

// result = epilogue(result + matrix * input), by octets. The matrix's arrays are padded to whole
// fours, since a thread fetches four entries at once, and then their four rows.
template <Form form>
struct SumRows {
  RowWork work;
  SumOperands operands;

  HALOGNN_HOST_DEVICE void operator()(Count index, Count octet_index) const {
    const auto& [matrix, input, epilogue] = operands;
    const Task task = work.tasks[index];
    const Octet octet = input.octet(octet_index);
    Entries sums{};
    const auto first = static_cast<int>(task.first);
    const int end = first + task.size;
    for (int at = first & ~3; at < end; at += 4) {
      const Four<std::int32_t> sources = matrix.indices.four(at);
      const Four<float> weights = matrix.values.four(at);
      const auto is_own = [&](int step) { return at + step >= first && at + step < end; };
      std::array<Fetched, 4> rows{};
      for (int step = 0; step < 4; ++step) {
        if (is_own(step)) rows[step] = input.fetch<form>(sources[step], octet);
      }
      for (int step = 0; step < 4; ++step)
        add_to(sums, decoded<form>(rows[step]), is_own(step) ? weights[step] : 0);
    }
    const TaskResults& results = work.results;
    if (results.is_piece(index)) return results.subtotals.store(index, octet, sums);
    if (results.accumulate) add_to(sums, results.result.load(task.row, octet));
    results.result.store(task.row, octet, epilogue(sums, task.row, octet));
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
