#include "dense/cpu/classification.h"

#include <cmath>
#include <numeric>
#include <vector>

#include "base/memory/workspace.h"
#include "base/shared_tasks.h"
#include "dense/best_class.h"
#include "dense/regression_loss.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/cpu/classification.cpp"
#include <hwy/foreach_target.h>
// After it, since these are compiled for each as well.
#include <hwy/contrib/math/math-inl.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

// Replaces each logit by exp(logit - largest), and returns their sum and the largest. The padding
// must be very negative. A logit that is not finite makes the sum NaN.
std::pair<float, float> exponentiate(float* logits, Count padded) {
  Vector most = load(logits);
  for (Count at = lanes; at < padded; at += lanes) most = hn::Max(most, load(logits + at));
  const Vector largest = hn::MaxOfLanes(Floats(), most);
  Vector total = hn::Zero(Floats());
  for (Count at = 0; at < padded; at += lanes) {
    const Vector logit = load(logits + at);
    const Vector power =
        hn::Exp(Floats(), hn::Max(hn::Sub(logit, largest), hn::Set(Floats(), -200)));
    store(power, logits + at);
    total = hn::Add(total, hn::MulAdd(logit, hn::Zero(Floats()), power));
  }
  return {hn::GetLane(hn::SumOfLanes(Floats(), total)), hn::GetLane(largest)};
}

// Replaces each value by its softplus, and sets its slope. Both arrays are padded to whole vectors.
void take_softplus(float* values, float* slopes, Count size) {
  const Vector zero = hn::Zero(Floats());
  const Vector one = hn::Set(Floats(), 1);
  for (Count at = 0; at < size; at += lanes) {
    const Vector value = hn::LoadU(Floats(), values + at);
    const Vector small =
        hn::Exp(Floats(), hn::Max(hn::Neg(hn::Abs(value)), hn::Set(Floats(), -200)));
    const auto is_negative = hn::Lt(value, zero);
    hn::StoreU(hn::Add(hn::IfThenZeroElse(is_negative, value), hn::Log1p(Floats(), small)),
               Floats(), values + at);
    hn::StoreU(hn::Div(hn::IfThenElse(is_negative, small, one), hn::Add(one, small)), Floats(),
               slopes + at);
  }
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(exponentiate);
HWY_EXPORT(take_softplus);

namespace {

constexpr Count softmax_rows = 512;

void read_logits(const SlabMatrix& logits, Count row, float* values) {
  logits.read_row(row, values);
  std::fill(values + logits.columns, values + logits.padded_columns(),
            std::numeric_limits<float>::lowest());
}

double row_cross_entropy(const SlabMatrix& logits, Count row, Count label, float scale,
                         float* values) {
  read_logits(logits, row, values);
  const float logit = values[label];
  const auto [total, largest] = HWY_DYNAMIC_DISPATCH(exponentiate)(values, logits.padded_columns());
  const float factor = scale / total;
  for (Count at = 0; at < logits.columns; ++at) values[at] *= factor;
  values[label] -= scale;
  return double{std::log(total)} + (largest - logit);
}

// Sums loss_of(first row, end) in an order that does not depend on the threads.
template <class BlockLoss>
double sum_of_blocks(Count rows, BlockLoss loss_of) {
  std::vector<double> subtotals(divide_up(rows, softmax_rows));
  share_rows(rows, softmax_rows, [&](Count first, Count end) {
    subtotals[first / softmax_rows] = loss_of(first, end);
  });
  return std::accumulate(subtotals.begin(), subtotals.end(), 0.0);
}

// Sums row_loss(row, room for a row).
template <class RowLoss>
double sum_of_losses(const SlabMatrix& logits, RowLoss row_loss) {
  const ThreadMatrices room(1, logits.columns);
  return sum_of_blocks(logits.rows, [&](Count first, Count end) {
    float* values = room.my_floats();
    double loss = 0;
    for (Count row = first; row < end; ++row) loss += row_loss(row, values);
    return loss;
  });
}

}  // namespace

double cross_entropy(const SlabMatrix& logits, std::span<const std::int64_t> labels,
                     std::span<const float> class_weights, float scale) {
  return scale * sum_of_losses(logits, [&](Count row, float* values) {
           if (labels[row] < 0) {
             for (Count index = 0; index < logits.slab_count(); ++index)
               std::ranges::fill(logits.slab(index).bytes(row, row + 1), std::byte{0});
             return 0.0;
           }
           const float weight = class_weights[labels[row]];
           const double loss = row_cross_entropy(logits, row, labels[row], weight * scale, values);
           logits.write_row(row, values);
           return weight * loss;
         });
}

double binary_cross_entropy(const SlabMatrix& logits, const SlabMatrix& answers,
                            std::span<const float> yes_weights, float scale) {
  return scale * sum_of_losses(logits, [&](Count row, float* values) {
           answers.read_row(row, values);
           double loss = 0;
           for (Count task = 0; task < logits.columns; ++task) {
             const BinaryLoss entry(logits.at(row, task), values[task], yes_weights[task]);
             loss += entry.loss;
             values[task] = scale * entry.gradient;
           }
           logits.write_row(row, values);
           return loss;
         });
}

double target_loss(const SlabMatrix& logits, std::span<const float> targets, bool absolute,
                   float scale) {
  return scale * sum_of_losses(logits, [&](Count row, float* values) {
           logits.read_row(row, values);
           double loss = 0;
           for (Count at = 0; at < logits.columns; ++at) {
             const RegressionLoss entry(values[at], targets[row * logits.columns + at], absolute);
             loss += entry.loss;
             values[at] = scale * entry.gradient;
           }
           logits.write_row(row, values);
           return loss;
         });
}

double link_loss(const LinkLosses<std::span<float>, std::span<std::int64_t>>& pairs) {
  struct Softplus {
    float loss;
    float gradient;
  };
  const Count terms = 1 + pairs.negatives;
  return sum_of_blocks(std::ssize(pairs.weights), [&](Count first, Count end) {
    const Count size = (end - first) * terms;
    std::vector<float> values(size + line_columns);
    std::vector<float> slopes(values.size());
    for (Count pair = first; pair < end; ++pair) {
      for (Count term = 0; term < terms; ++term)
        values[(pair - first) * terms + term] = pairs.excess(pair, term);
    }
    HWY_DYNAMIC_DISPATCH(take_softplus)(values.data(), slopes.data(), size);
    double loss = 0;
    for (Count pair = first, at = 0; pair < end; ++pair, at += terms) {
      loss += pairs.take(pair, [&](Count term) {
        return Softplus{values[at + term], slopes[at + term]};
      });
    }
    return loss;
  });
}

void classify(const SlabMatrix& logits, Count first_column, std::span<std::int64_t> classes,
              std::span<float> probabilities, std::span<float> largest) {
  const ThreadMatrices room(1, logits.columns);
  share_rows(logits.rows, softmax_rows, [&](Count first, Count end) {
    float* values = room.my_floats();
    for (Count row = first; row < end; ++row) {
      read_logits(logits, row, values);
      const Count best = std::max_element(values, values + logits.columns) - values;
      const auto [total, most] =
          HWY_DYNAMIC_DISPATCH(exponentiate)(values, logits.padded_columns());
      const BestClass found{first_column + best, most, 1 / total};
      const BestClass all =
          first_column == 0 ? found
                            : BestClass{classes[row], largest[row], probabilities[row]}.with(found);
      classes[row] = all.column;
      largest[row] = all.logit;
      probabilities[row] = all.probability;
    }
  });
}

}  // namespace halognn
#endif
