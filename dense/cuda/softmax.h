// Kernel bodies for what follows the logits. See dense/cpu/classification.h.
#pragma once

#include <cmath>
#include <cstdint>

#include "base/cuda/team.h"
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

// A team takes a row, which it reads three times from the cache.
struct CrossEntropies {
  MatrixView logits;
  Span<std::int64_t> labels;
  Span<float> class_weights;
  Span<float> losses;
  float scale;

  HALOGNN_HOST_DEVICE void operator()(Count row, const Team& team) const {
    const Count label = labels[row];
    const auto for_each_octet = [&](int lane, auto visit) {
      for (int index = lane; index < logits.octets(); index += team.size())
        visit(logits.octet(index));
    };
    if (label < 0) {
      team.each([&](int lane) {
        for_each_octet(lane, [&](Octet octet) { logits.store(row, octet, {}); });
      });
      return team.once([&] { losses[row] = 0; });
    }
    const auto fold = [&](float start, auto combine, auto term) {
      return team.fold(
          [&](int lane) {
            float total = start;
            for_each_octet(lane, [&](Octet octet) {
              const Entries entries = logits.load(row, octet);
              for (int at = 0; at < Octet::size; ++at)
                total = octet[at] < logits.width() ? combine(total, term(entries[at])) : total;
            });
            return total;
          },
          combine);
    };
    const float own = logits(row, label);
    const float weight = class_weights[label];
    const float largest = fold(
        own, [](float left, float right) { return std::fmax(left, right); },
        [](float logit) { return logit; });
    const float total =
        fold(0, std::plus(), [&](float logit) { return std::exp(logit - largest); });
    team.once([&] { losses[row] = weight * (std::log(total) + (largest - own)); });
    team.each([&](int lane) {
      for_each_octet(lane, [&](Octet octet) {
        Entries entries = logits.load(row, octet);
        for (int at = 0; at < Octet::size; ++at)
          entries[at] = std::exp(entries[at] - largest) * (weight * scale / total) -
                        (octet[at] == label ? weight * scale : 0);
        logits.store(row, octet, entries);
      });
    });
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
