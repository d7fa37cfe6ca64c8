// A task walks one row's entries in order, so sums repeat. To share out a long row, it is cut in
// pieces, whose subtotals are then combined in order too.
#pragma once

#include "aggregate/message.h"
#include "dense/cuda/finishes.h"

namespace halognn::gpu {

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

  HALOGNN_HOST_DEVICE void operator()(Count index, Count octet_index) const {
    const auto& [subtotals, result, accumulate] = work.results;
    const Task pieces = work.tasks[index];
    const Octet octet = result.octet(octet_index);
    Entries total{};
    for (float& entry : total) entry = identity_of(reducer);
    if (accumulate) total = result.load(pieces.row, octet);
    for (int done = 0; done < pieces.size; done += 8) {
      std::array<Entries, 8> parts{};
      for (int step = 0; step < 8; ++step) {
        if (done + step < pieces.size)
          parts[step] = subtotals.load<Form::floats>(pieces.first + done + step, octet);
      }
      for (int step = 0; step < 8; ++step) {
        for (int at = 0; at < Octet::size && done + step < pieces.size; ++at)
          total[at] = combine(reducer, total[at], parts[step][at]);
      }
    }
    result.store(pieces.row, octet, epilogue(total, pieces.row, octet));
  }
};

}  // namespace halognn::gpu
