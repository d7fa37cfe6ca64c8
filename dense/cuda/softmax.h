// Kernel bodies for what follows the logits. See dense/cpu/classification.h.
#pragma once

#include <cmath>
#include <cstdint>

#include "base/cuda/views.h"
#include "dense/best_class.h"
#include "dense/link_losses.h"
#include "dense/regression_loss.h"

namespace halognn::gpu {

struct RowSoftmax {
  HALOGNN_HOST_DEVICE RowSoftmax(const MatrixView& logits, Count row) : largest(logits(row, 0)) {
    for (Count column = 1; column < logits.columns; ++column) {
      if (logits(row, column) <= largest) continue;
      largest = logits(row, column);
      best = column;
    }
    for (Count column = 0; column < logits.columns; ++column)
      total += std::exp(logits(row, column) - largest);
  }

  float largest;
  Count best = 0;
  float total = 0;  // Of exp(logit - largest).
};

struct RowLosses {
  MatrixView logits;
  Span<std::int64_t> labels;
  Span<float> class_weights;
  Span<float> largest;
  Span<float> totals;
  Span<float> losses;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count /*column*/) const {
    losses[row] = 0;
    if (labels[row] < 0) return;
    const RowSoftmax softmax(logits, row);
    largest[row] = softmax.largest;
    totals[row] = softmax.total;
    losses[row] = class_weights[labels[row]] *
                  (std::log(softmax.total) + (softmax.largest - logits(row, labels[row])));
  }
};

// A pass of its own, over entries, so that its writes coalesce.
struct LossGradient {
  RowLosses rows;
  float scale;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const Count label = rows.labels[row];
    if (label < 0) return rows.logits.set(row, column, 0);
    const float factor = rows.class_weights[label] * scale;
    const float share =
        std::exp(rows.logits(row, column) - rows.largest[row]) * (factor / rows.totals[row]);
    rows.logits.set(row, column, column == label ? share - factor : share);
  }
};

struct BinaryLosses {
  MatrixView logits;
  MatrixView answers;
  Span<float> yes_weights;
  MatrixView losses;
  float scale;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const BinaryLoss entry(logits(row, column), answers(row, column), yes_weights[column]);
    losses.set(row, column, entry.loss);
    logits.set(row, column, scale * entry.gradient);
  }
};

struct TargetLosses {
  MatrixView logits;
  MatrixView targets;
  MatrixView losses;
  bool absolute;
  float scale;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const RegressionLoss entry(logits(row, column), targets(row, column), absolute);
    losses.set(row, column, entry.loss);
    logits.set(row, column, scale * entry.gradient);
  }
};

struct PairLosses {
  LinkLosses<Span<float>, Span<std::int64_t>> pairs;
  Span<float> losses;

  HALOGNN_HOST_DEVICE void operator()(Count pair, Count /*column*/) const {
    losses[pair] = pairs.take(pair);
  }
};

struct PickClasses {
  MatrixView logits;
  Count first_column;
  Span<std::int64_t> classes;
  Span<float> probabilities;
  Span<float> largest;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count /*column*/) const {
    const RowSoftmax softmax(logits, row);
    BestClass best{first_column + softmax.best, logits(row, softmax.best), 1 / softmax.total};
    if (first_column > 0)
      best = BestClass{classes[row], largest[row], probabilities[row]}.with(best);
    classes[row] = best.column;
    largest[row] = best.logit;
    probabilities[row] = best.probability;
  }
};

}  // namespace halognn::gpu
