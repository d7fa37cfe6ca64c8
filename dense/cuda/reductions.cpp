#include "dense/cuda/reductions.h"

#include "dense/cuda/elementwise.h"
#include "dense/cuda/softmax.h"

namespace halognn::gpu {
namespace {

constexpr Count fold_factor = 64;
constexpr Count most_last_rows = 128;

// Enough of them to fill a GPU, and few enough rows in each that a float32 sum stays accurate.
Count strips_for(Count rows) {
  return std::max(std::min<Count>(divide_up(rows, 8), fold_factor * most_last_rows), rows / 256);
}

// The floats that the subtotals of all rounds take.
Count room_to_fold(Count rows, Count columns) {
  if (rows <= most_last_rows) return 0;
  const Count folded = divide_up(rows, fold_factor);
  return folded * columns + room_to_fold(folded, columns);
}

MatrixView folded_to_few_rows(Context& context, MatrixView matrix, Span<float> room) {
  while (matrix.rows > most_last_rows) {
    const Count size = divide_up(matrix.rows, fold_factor) * matrix.columns;
    const MatrixView folded = unpadded(room.part(0, size), matrix.columns);
    context.launch({folded.rows, folded.columns}, FoldRows{matrix, folded, 1});
    matrix = folded;
    room = room.from(size);
  }
  return matrix;
}

void fold_to_one_row(Context& context, const MatrixView& matrix, Span<float> room, float scale,
                     Span<float> sums) {
  context.launch({1, sums.size}, FoldRows{folded_to_few_rows(context, matrix, room),
                                          unpadded(sums, 1, sums.size), scale});
}

template <bool by_row, NormStep... steps>
void launch_norm(Context& context, const Grid& grid, const NormWork& work) {
  ((work.input.pass.step == steps ? context.launch(grid, NormRows<steps, by_row>{work}) : void()),
   ...);
}

}  // namespace

ColumnSums::ColumnSums(Context& context, const MatrixView& matrix,
                       std::vector<Span<float>> destinations)
    : context_(context),
      strips_(strips_for(matrix.rows)),
      columns_(matrix.columns),
      destinations_(std::move(destinations)) {
  while (!destinations_.empty() && destinations_.back().size == 0) destinations_.pop_back();
  all_ = context.subtotals(strips_, std::ssize(destinations_) * stride_for(columns_));
}

MatrixView ColumnSums::subtotals(Count sum) const {
  if (sum >= std::ssize(destinations_)) return {};
  MatrixView own = all_.column_range(sum * stride_for(columns_), stride_for(columns_));
  own.columns = columns_;
  return own;
}

void ColumnSums::finish() const {
  const Count stride = stride_for(columns_);
  const MatrixView few =
      folded_to_few_rows(context_, all_, context_.scratch(room_to_fold(all_.rows, all_.columns)));
  for (Count sum = 0; sum < std::ssize(destinations_); ++sum)
    fold_to_one_row(context_, few.column_range(sum * stride, columns_), {}, 1, destinations_[sum]);
}

void sum_columns(Context& context, const MatrixView& matrix, Span<float> sums) {
  const ColumnSums columns(context, matrix, {sums});
  context.launch({columns.strips(), matrix.octets()}, FoldOctets{matrix, columns.subtotals(0)});
  columns.finish();
}

void run_norm(Context& context, const Norm& pass) {
  const MatrixView& input = pass.input;
  const Count lanes = Team::size_for(input.octets());
  const ColumnSums sums(context, input, {pass.sums, pass.bias_sums, pass.input_sums});
  NormWork work{.input = {pass},
                .strips = sums.strips(),
                .bands = divide_up(input.octets(), lanes),
                .subtotals = {sums.subtotals(0), sums.subtotals(1), sums.subtotals(2)}};
  if (pass.by_row && work.bands > 1) {
    constexpr Count floats = sizeof(RowMoments) / sizeof(float);
    work.moments = {reinterpret_cast<RowMoments*>(context.scratch(input.rows * floats).data)};
    context.launch({input.rows, lanes}, FindMoments{work.input, work.moments});
  }
  using enum NormStep;
  const Grid grid{work.strips * work.bands, lanes};
  pass.by_row ? launch_norm<true, normalise, weight_gradient, input_gradient>(context, grid, work)
              : launch_norm<false, sum, sum_squares, normalise, weight_gradient, input_gradient>(
                    context, grid, work);
  sums.finish();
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
