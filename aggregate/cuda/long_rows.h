// A thread walks one row's entries in order, so sums repeat. To share out a long row, it is cut in
// pieces, whose subtotals are then combined in order too.
#pragma once

#include "aggregate/message.h"
#include "base/cuda/views.h"

namespace halognn::gpu {

inline constexpr Count piece_entries = 128;

// Entries [first, end) of a row, or else its pieces.
struct Stretch {
  Count row;
  Count first;
  Count end;
};

// A kernel's tasks: the pieces, which take longest, and then the rows.
template <class Offset>
struct RowWork {
  struct Task {
    Stretch entries;
    MatrixView target;
    Count target_row;
    bool accumulate;
    bool skipped;
  };

  Span<Offset> offsets;
  Span<Stretch> pieces;
  MatrixView subtotals;
  MatrixView result;
  bool accumulate;

  [[nodiscard]] Count tasks() const { return pieces.size + offsets.size - 1; }
  HALOGNN_HOST_DEVICE Task operator[](Count task) const {
    if (task < pieces.size) return {pieces[task], subtotals, task, false, false};
    const Count row = task - pieces.size;
    const Stretch entries{row, offsets[row], offsets[row + 1]};
    const Count size = entries.end - entries.first;
    return {entries, result, row, accumulate, size > piece_entries || (accumulate && size == 0)};
  }
};

struct CombinePieces {
  Span<Stretch> long_rows;
  MatrixView subtotals;
  MatrixView result;
  Reducer reducer;
  bool accumulate;

  HALOGNN_HOST_DEVICE void operator()(Count index, Count column) const {
    const Stretch pieces = long_rows[index];
    float total = accumulate ? result(pieces.row, column) : identity_of(reducer);
    for (Count piece = pieces.first; piece < pieces.end; ++piece)
      total = combine(reducer, total, subtotals(piece, column));
    result(pieces.row, column) = total;
  }
};

}  // namespace halognn::gpu
