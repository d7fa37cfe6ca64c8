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
// fours, since a thread fetches four entries at once, and then their four rows. Fetching a row for
// every edge is what bounds its speed.
template <Form form>
struct SumRows {
  static constexpr int fours = 1;

  RowWork work;
  SumOperands operands;

  HALOGNN_HOST_DEVICE void operator()(Count index, Count octet_index) const {
    const CsrView& matrix = operands.matrix;
    const TaskResults& results = work.results;
    const Task task = work.tasks[index];
    const Octet octet = operands.input.octet(octet_index);
    const auto first = static_cast<int>(task.first);
    const int end = first + task.size;
    const auto entries_at = [&]<class T>(Span<T> all, int at) {
      std::array<Four<T>, fours> entries{};
      for (int four = 0; four < fours; ++four) {
        if (at + 4 * four < end) entries[four] = all.four(at + 4 * four);
      }
      return entries;
    };
    auto sources = entries_at(matrix.indices, first & ~3);
    const GlobalId id = operands.epilogue.id_of(task.row);
    Entries sums = results.adds(index) ? results.result.load(task.row, octet) : Entries{};
    for (int at = first & ~3; at < end; at += 4 * fours) {
      const auto is_own = [&](int step) { return at + step >= first && at + step < end; };
      std::array<Fetched, std::size_t{4} * fours> rows{};
      for (int step = 0; step < 4 * fours; ++step) {
        if (is_own(step))
          rows[step] = operands.input.fetch<form>(sources[step / 4][step % 4], octet);
      }
      const auto weights = entries_at(matrix.values, at);
      sources = entries_at(matrix.indices, at + 4 * fours);
      for (int step = 0; step < 4 * fours; ++step)
        add_to(sums, decoded<form>(rows[step]), is_own(step) ? weights[step / 4][step % 4] : 0);
    }
    if (results.is_piece(index)) return results.subtotals.store<Form::floats>(index, octet, sums);
    if (!operands.epilogue.is_identity())
      sums = operands.epilogue.apply(sums, load(operands.epilogue.bias, octet), id, octet);
    results.result.store(task.row, octet, sums);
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
