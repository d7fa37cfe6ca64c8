#include "dense/cuda/reductions.h"

#include "dense/cuda/softmax.h"

namespace halognn::gpu {
namespace {

constexpr Count fold_factor = 16;
constexpr Count most_last_rows = fold_factor * warp_lanes;

// Enough of them to fill a GPU, and few enough rows in each that a float32 sum stays accurate.
Count strips_for(const MatrixView& matrix) {
  const Count filling = divide_up(Count{1} << 18, std::max(matrix.octets(), 32));
  return std::max(std::min(divide_up(matrix.rows, 8), filling), matrix.rows / 256);
}

// The floats that the subtotals of all rounds take.
Count room_to_fold(Count rows, Count columns) {
  if (rows <= most_last_rows) return 0;
  const Count folded = divide_up(rows, fold_factor);
  return folded * columns + room_to_fold(folded, columns);
}

void fold(Context& context, FinishSums last, Span<float> room) {
  MatrixView& matrix = last.input;
  while (matrix.rows > most_last_rows) {
    const Count size = divide_up(matrix.rows, fold_factor) * matrix.columns;
    const MatrixView folded = unpadded(room.part(0, size), matrix.columns);
    context.launch({folded.rows, folded.columns}, FoldRows{matrix, folded});
    matrix = folded;
    room = room.from(size);
  }
  context.launch({matrix.columns, warp_lanes}, last);
}

// `set_losses` gets room for the losses, whose sum is then scaled.
template <class SetLosses>
void sum_losses(Context& context, Count count, float scale, Span<float> loss,
                SetLosses set_losses) {
  const Span<float> room = context.scratch(count + room_to_fold(count, 1));
  set_losses(room.part(0, count));
  fold(context, {unpadded(room.part(0, count), 1), {loss}, 1, scale}, room.from(count));
}

template <bool by_row, NormStep step>
void launch_norm_step(Context& context, const Grid& grid, const NormWork& work) {
  if (work.pass.step != step) return;
  work.pass.input.is_short() ? context.launch(grid, NormRows<step, by_row, Form::shorts>{work})
                             : context.launch(grid, NormRows<step, by_row, Form::floats>{work});
}

template <bool by_row, NormStep... steps>
void launch_norm(Context& context, const Grid& grid, const NormWork& work) {
  (launch_norm_step<by_row, steps>(context, grid, work), ...);
}

}  // namespace

ColumnSums::ColumnSums(Context& context, const MatrixView& matrix, const Destinations& destinations,
                       std::optional<Count> strips)
    : context_(context), columns_(matrix.columns), destinations_(destinations) {
  Count wanted = std::ssize(destinations);
  while (wanted > 0 && destinations.at(wanted - 1).size == 0) --wanted;
  all_ = context.subtotals(strips.value_or(strips_for(matrix)), wanted * stride_for(columns_));
}

MatrixView ColumnSums::subtotals(Count sum) const {
  if (destinations_.at(sum).size == 0) return {};
  MatrixView own = all_.column_range(sum * stride_for(columns_), stride_for(columns_));
  own.columns = columns_;
  return own;
}

void ColumnSums::finish() const {
  fold(context_, {all_, destinations_, stride_for(columns_)},
       context_.scratch(room_to_fold(all_.rows, all_.columns)));
}

void sum_columns(Context& context, const MatrixView& matrix, Span<float> sums) {
  const ColumnSums columns(context, matrix, {sums});
  context.launch_for<FoldOctets>(matrix, {columns.strips(), matrix.octets()}, matrix,
                                 columns.subtotals(0));
  columns.finish();
}

void run_norm(Context& context, const Norm& pass) {
  const MatrixView& input = pass.input;
  const Count lanes = Team::size_for(input.octets());
  const ColumnSums sums(context, input, {pass.sums, pass.bias_sums, pass.input_sums});
  NormWork work{.pass = pass,
                .strips = sums.strips(),
                .bands = divide_up(input.octets(), lanes),
                .subtotals = {sums.subtotals(0), sums.subtotals(1), sums.subtotals(2)}};
  if (pass.by_row && work.bands > 1) {
    constexpr Count floats = sizeof(RowMoments) / sizeof(float);
    work.moments = {reinterpret_cast<RowMoments*>(context.scratch(input.rows * floats).data)};
    context.launch_for<FindMoments>(input, {input.rows, lanes}, pass, work.moments);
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
  sum_losses(context, logits.rows, scale, loss, [&](Span<float> losses) {
    context.launch({logits.rows, Team::size_for(divide_up(logits.octets(), 2))},
                   CrossEntropies{logits, labels, class_weights, losses, scale});
  });
}

void binary_cross_entropy(Context& context, const MatrixView& logits, const MatrixView& answers,
                          Span<float> yes_weights, float scale, Span<float> loss) {
  sum_losses(context, logits.rows * logits.columns, scale, loss, [&](Span<float> losses) {
    context.launch(
        {logits.rows, logits.columns},
        BinaryLosses{logits, answers, yes_weights, unpadded(losses, logits.columns), scale});
  });
}

void target_loss(Context& context, const MatrixView& logits, Span<float> targets, bool absolute,
                 float scale, Span<float> loss) {
  sum_losses(context, targets.size, scale, loss, [&](Span<float> losses) {
    context.launch({logits.rows, logits.columns},
                   TargetLosses{logits, unpadded(targets, logits.columns),
                                unpadded(losses, logits.columns), absolute, scale});
  });
}

void link_loss(Context& context, const LinkLosses<Span<float>, Span<std::int64_t>>& pairs,
               Span<float> loss) {
  sum_losses(context, pairs.weights.size, 1, loss, [&](Span<float> losses) {
    context.launch({losses.size}, PairLosses{pairs, losses});
  });
}

}  // namespace halognn::gpu
