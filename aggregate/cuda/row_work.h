// A task walks one row's entries in order, so sums repeat. To share out a long row, it is cut in
// pieces, whose subtotals are then combined in order too.
#pragma once

#include "aggregate/message.h"
#include "dense/cuda/elementwise.h"

namespace halognn::gpu {

inline constexpr Count piece_entries = 128;

// Some entries of a row, or else its pieces.
struct alignas(16) Task {
  Count first;
  LocalId row;
  std::int32_t size;
};

// Where tasks write. The first are pieces, and each has a row of the subtotals, in float32.
struct TaskResults {
  MatrixView subtotals;
  MatrixView result;
  bool accumulate;

  [[nodiscard]] constexpr bool is_piece(Count index) const { return index < subtotals.rows; }
  [[nodiscard]] constexpr bool adds(Count index) const { return accumulate && !is_piece(index); }
  // The one row that a task writes.
  [[nodiscard]] constexpr MatrixView row_of(Count index, const Task& task) const {
    return is_piece(index) ? subtotals.row_range(index, 1) : result.row_range(task.row, 1);
  }
};

struct RowWork {
  Span<Task> tasks;
  TaskResults results;
};

// Its tasks are the long rows.
struct CombinePieces {
  RowWork work;
  Reducer reducer;
  Epilogue epilogue;

  HALOGNN_HOST_DEVICE void operator()(Count index, Count column) const {
    const auto& [subtotals, result, accumulate] = work.results;
    const Task pieces = work.tasks[index];
    const Span<float> entries{static_cast<float*>(subtotals.data)};
    float total = accumulate ? result(pieces.row, column) : identity_of(reducer);
    HALOGNN_UNROLLED
    for (Count piece = pieces.first; piece < pieces.first + pieces.size; ++piece)
      total = combine(reducer, total, entries[piece * subtotals.stride + column]);
    result.set(pieces.row, column, epilogue(total, pieces.row, column));
  }
};

}  // namespace halognn::gpu
