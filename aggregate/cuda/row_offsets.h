// The offsets of compressed rows on the GPU, with the cuts of the long ones.
#pragma once

#include "aggregate/cuda/long_rows.h"
#include "base/cuda/context.h"

namespace halognn::gpu {

template <class Offset>
class RowOffsets {
 public:
  RowOffsets(Context& context, const std::vector<Offset>& offsets)
      : offsets_(context.copy_of<Offset>(offsets)) {
    std::vector<Stretch> pieces;
    std::vector<Stretch> long_rows;
    for (Count row = 0; row < rows(); ++row) {
      const Count end = offsets[row + 1];
      if (end - offsets[row] <= piece_entries) continue;
      const Count first_piece = std::ssize(pieces);
      for (Count first = offsets[row]; first < end; first += piece_entries)
        pieces.push_back({row, first, std::min(first + piece_entries, end)});
      long_rows.push_back({row, first_piece, std::ssize(pieces)});
    }
    pieces_ = context.copy_of<Stretch>(pieces);
    long_rows_ = context.copy_of<Stretch>(long_rows);
  }

  [[nodiscard]] Count rows() const { return offsets_.size - 1; }
  [[nodiscard]] Span<Offset> span() const { return offsets_.span(); }

  // Launches Body{work, operands} on `lanes` threads a task, and then finishes the long rows.
  template <class Body, class Operands>
  void walk(Context& context, Count lanes, const Operands& operands, const MatrixView& result,
            Reducer reducer, bool accumulate) const {
    const MatrixView subtotals = context.subtotals(pieces_.size, result.columns);
    const RowWork<Offset> work{span(), pieces_.span(), subtotals, result, accumulate};
    context.launch({work.tasks(), lanes}, Body{work, operands});
    context.launch({long_rows_.size, result.columns},
                   CombinePieces{long_rows_.span(), subtotals, result, reducer, accumulate});
  }

 private:
  Array<Offset> offsets_;
  Array<Stretch> pieces_;
  Array<Stretch> long_rows_;
};

}  // namespace halognn::gpu
