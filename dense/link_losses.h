// The losses of scored pairs, as every back end computes them. `Values` and `Places` are arrays, as
// handles or as a back end's views.
#pragma once

#include "base/ids.h"
#include "dense/binary_loss.h"

namespace halognn {

template <class Values, class Places>
struct LinkLosses {
  // Those of the listed pairs, and then those of the negatives that were drawn for them.
  Values scores;
  // Each listed pair's share of the loss, with a minus sign if it is no link.
  Values weights;
  Count negatives = 0;    // For each listed pair.
  Places drawn;           // Where their scores are.
  bool pairwise = false;  // BPR compares a link with its negatives, and BCE takes each alone.

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return LinkLosses<decltype(view(scores)), decltype(view(drawn))>{
        view(scores), view(weights), negatives, view(drawn), pairwise};
  }

  // Each term of a pair's loss is the softplus of this. Term 0 is its own, and the others are those
  // of its negatives.
  [[nodiscard]] HALOGNN_HOST_DEVICE float excess(Count pair, Count term) const {
    const float own = scores[pair];
    if (term == 0) return weights[pair] < 0 ? own : -own;
    return scores[drawn[pair * negatives + term - 1]] - (pairwise ? own : 0);
  }

  // Returns the loss of a listed pair and its negatives, and replaces their scores by its gradient.
  // softplus(term) has the `loss` and the `gradient` at that term's excess.
  template <class Softplus>
  [[nodiscard]] HALOGNN_HOST_DEVICE float take(Count pair, Softplus softplus) const {
    const float weight = pairwise ? 0 : weights[pair];
    const auto alone = softplus(0);
    float loss = std::abs(weight) * alone.loss;
    float gradient = -weight * alone.gradient;
    for (Count term = 1; term <= negatives; ++term) {
      const float share = weights[pair] / static_cast<float>(negatives);
      const auto other = softplus(term);
      loss += share * other.loss;
      scores[drawn[pair * negatives + term - 1]] = share * other.gradient;
      if (pairwise) gradient -= share * other.gradient;
    }
    scores[pair] = gradient;
    return loss;
  }

  [[nodiscard]] HALOGNN_HOST_DEVICE float take(Count pair) const {
    return take(pair, [&](Count term) { return BinaryLoss(excess(pair, term), 0, 1); });
  }
};

}  // namespace halognn
