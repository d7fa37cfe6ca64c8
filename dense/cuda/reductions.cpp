#include "dense/cuda/reductions.h"

#include "dense/cuda/elementwise.h"
#include "dense/cuda/softmax.h"

namespace halognn::gpu {
namespace {

constexpr Count fold_factor = 64;

// The floats that the subtotals of all rounds take.
Count room_to_fold(Count rows, Count columns) {
  const Count folded = divide_up(rows, fold_factor);
  return folded <= 1 ? 0 : folded * columns + room_to_fold(folded, columns);
}

void fold_to_one_row(const Context& context, MatrixView matrix, Span<float> room, float scale,
                     Span<float> sums) {
  while (matrix.rows > fold_factor) {
    const Count size = divide_up(matrix.rows, fold_factor) * matrix.columns;
    const MatrixView folded = unpadded(room.part(0, size), matrix.columns);
    context.launch({folded.rows, folded.columns}, FoldRows{matrix, folded, 1});
    matrix = folded;
    room = room.from(size);
  }
  context.launch({1, matrix.columns}, FoldRows{matrix, unpadded(sums, matrix.columns), scale});
}

}  // namespace

void sum_columns(Context& context, const MatrixView& matrix, Span<float> sums) {
  fold_to_one_row(context, matrix, context.scratch(room_to_fold(matrix.rows, matrix.columns)), 1,
                  sums);
}

void run_norm(Context& context, const Norm& pass) {
  const MatrixView& input = pass.input;
  const Grid grid{input.rows, input.columns};
  if (pass.residual.columns > 0) context.launch(grid, CopyEntries{pass.residual, input, true, 1});
  if (pass.input_bias.size > 0) context.launch(grid, ApplyEpilogue{input, input, pass.input_bias});
  if (pass.step == NormStep::sum) return sum_columns(context, input, pass.sums);

  const Count moments = pass.by_row ? input.rows * NormEntries::moments_per_row : 0;
  const Span<float> room = context.subtotals(
      moments + (pass.sums.size > 0 ? divide_up(input.rows, fold_factor) * input.columns : 0));
  const NormEntries entries{pass, unpadded(room.part(0, moments), NormEntries::moments_per_row)};
  context.launch({entries.moments.rows}, RowMoments{entries});
  if (pass.sums.size > 0) {
    const MatrixView folded = unpadded(room.from(moments), input.columns);
    context.launch({folded.rows, input.columns}, FoldNormTerms{entries, folded});
    sum_columns(context, folded, pass.sums);
  }
  if (pass.bias_sums.size > 0) sum_columns(context, pass.output, pass.bias_sums);
  if (pass.step == NormStep::normalise || pass.step == NormStep::input_gradient)
    context.launch(grid, entries);
  if (pass.input_sums.size > 0) sum_columns(context, input, pass.input_sums);
}

void cross_entropy(Context& context, const MatrixView& logits, Span<std::int64_t> labels,
                   Span<float> class_weights, float scale, Span<float> loss) {
  const Count rows = logits.rows;
  const Span<float> room = context.scratch(3 * rows + room_to_fold(rows, 1));
  const RowLosses by_row{logits,
                         labels,
                         class_weights,
                         room.part(0, rows),
                         room.part(rows, rows),
                         room.part(2 * rows, rows)};
  context.launch({rows}, by_row);
  context.launch({rows, logits.columns}, LossGradient{by_row, scale});
  fold_to_one_row(context, unpadded(by_row.losses, 1), room.from(3 * rows), scale, loss);
}

void binary_cross_entropy(Context& context, const MatrixView& logits, const MatrixView& answers,
                          Span<float> yes_weights, float scale, Span<float> loss) {
  const Count size = logits.rows * logits.columns;
  const Span<float> room = context.scratch(size + room_to_fold(size, 1));
  const Span<float> losses = room.part(0, size);
  context.launch(
      {logits.rows, logits.columns},
      BinaryLosses{logits, answers, yes_weights, unpadded(losses, logits.columns), scale});
  fold_to_one_row(context, unpadded(losses, 1), room.from(size), scale, loss);
}

void target_loss(Context& context, const MatrixView& logits, Span<float> targets, bool absolute,
                 float scale, Span<float> loss) {
  const Span<float> room = context.scratch(targets.size + room_to_fold(targets.size, 1));
  const Span<float> losses = room.part(0, targets.size);
  context.launch({logits.rows, logits.columns},
                 TargetLosses{logits, unpadded(targets, logits.columns),
                              unpadded(losses, logits.columns), absolute, scale});
  fold_to_one_row(context, unpadded(losses, 1), room.from(targets.size), scale, loss);
}

void link_loss(Context& context, const LinkLosses<Span<float>, Span<std::int64_t>>& pairs,
               Span<float> loss) {
  const Count size = pairs.weights.size;
  const Span<float> room = context.scratch(size + room_to_fold(size, 1));
  context.launch({size}, PairLosses{pairs, room.part(0, size)});
  fold_to_one_row(context, unpadded(room.part(0, size), 1), room.from(size), 1, loss);
}

}  // namespace halognn::gpu
