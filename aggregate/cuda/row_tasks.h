// The tasks that compressed rows make on the GPU.
#pragma once

#include "aggregate/cuda/row_work.h"
#include "base/cuda/context.h"

namespace halognn::gpu {

class RowTasks {
 public:
  // Entries are counted from the first offset.
  RowTasks(Context& context, std::span<const Count> offsets, Count piece_entries);

  [[nodiscard]] Count pieces() const { return pieces_; }
  [[nodiscard]] Span<Task> long_rows() const { return long_rows_.span(); }
  // The pieces and the short rows, and then any empty rows that are wanted.
  [[nodiscard]] Span<Task> tasks(bool with_empty_rows) const {
    return tasks_.span().part(0, with_empty_rows ? tasks_.size : with_entries_);
  }

  // Launches Body{work, operands} on a grid that has a row for each task, and then finishes the
  // long rows. The body applies any epilogue to the others.
  template <class Body, class Operands>
  void walk(Context& context, Grid grid, const Operands& operands, const MatrixView& result,
            Reducer reducer, bool accumulate, const Epilogue& epilogue = {}) const {
    const TaskResults results{context.subtotals(pieces_, result.columns), result, accumulate};
    const RowWork work{tasks(!accumulate || !epilogue.is_identity()), results};
    grid.rows = work.tasks.size;
    context.launch(grid, Body{work, operands});
    combine_pieces(context, results, reducer, epilogue);
  }
  void combine_pieces(Context& context, const TaskResults& results, Reducer reducer = Reducer::sum,
                      const Epilogue& epilogue = {}) const {
    context.launch({long_rows_.size, results.result.octets()},
                   CombinePieces{{long_rows(), results}, reducer, epilogue});
  }

 private:
  Count pieces_ = 0;
  Count with_entries_ = 0;
  Array<Task> tasks_;
  Array<Task> long_rows_;
};

}  // namespace halognn::gpu
