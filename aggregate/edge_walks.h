// The operands of walks over an edge set. `Rows` is a matrix and `Values` an array, as a handle or
// as a back end's view, so these are both the device's operations and its kernels' arguments.
#pragma once

#include "aggregate/edge_scores.h"
#include "aggregate/message.h"
#include "base/activation.h"
#include "base/host_device.h"
#include "base/nonlinearity.h"

namespace halognn {

// One of an edge set's two orders.
template <class Ids, class Numbers>
struct EdgeOrder {
  Ids other_ends;
  Numbers numbers;  // Only by source.
  Count first_edge;
  bool by_source;

  [[nodiscard]] HALOGNN_HOST_DEVICE Count edge_at(Count at) const {
    return by_source ? numbers[at] : first_edge + at;
  }
};

// An edge's value is a row of `edge_vectors`, or else `heads` factors, each for an equal run of the
// columns. Its gradient has the same form, in `result` or in `factor_gradient`.
template <class Rows, class Values>
struct MessageWalk {
  MessageRule rule;
  Rows sources;
  Rows edge_vectors;
  Values edge_factors;
  Count heads = 0;
  Rows extremes;  // What `reduce` found, on all ranks together.
  Rows output_gradient;
  Rows result;
  Values factor_gradient;
  bool accumulate = false;

  [[nodiscard]] constexpr bool by_source() const {
    return rule.step == MessageStep::source_gradient;
  }

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return MessageWalk<decltype(view(sources)), decltype(view(edge_factors))>{rule,
                                                                              view(sources),
                                                                              view(edge_vectors),
                                                                              view(edge_factors),
                                                                              heads,
                                                                              view(extremes),
                                                                              view(output_gradient),
                                                                              view(result),
                                                                              view(factor_gradient),
                                                                              accumulate};
  }
};

// GAT's softmax over the edges into each vertex, and its gradient. Between steps the ranks combine
// their results, which the next step reads in `at_destinations`.
enum class SoftmaxStep {
  score,           // Finds the largest.
  exponentiate,    // Finds the total.
  normalise,       // Finds nothing.
  weigh_gradient,  // Finds the sum of factor * gradient.
  score_gradient,  // Finds the gradient of the destination's term.
  source_gradient
};

template <class Rows, class Values, class Keys>
struct SoftmaxWalk {
  SoftmaxStep step = SoftmaxStep::score;
  Count heads = 1;
  // These four have `heads` values an edge. The factors are the shares after dropout.
  Values scores;
  Values shares;
  Values factors;
  Values gradient;
  Keys edge_keys;
  Dropout dropout;
  Rows at_sources;
  Rows at_destinations;
  Rows result;
  bool accumulate = false;
  bool has_scores = false;  // Another walk has set them, so there are no terms.
  // Scores are rounded as the rows are, so that the largest is stored exactly.
  std::uint32_t dropped = 0;

  [[nodiscard]] constexpr bool by_source() const { return step == SoftmaxStep::source_gradient; }
  [[nodiscard]] constexpr Reducer fold() const {
    return step == SoftmaxStep::score ? Reducer::max : Reducer::sum;
  }

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return SoftmaxWalk<decltype(view(result)), decltype(view(scores)), decltype(view(edge_keys))>{
        step,           heads,           view(scores), view(shares),     view(factors),
        view(gradient), view(edge_keys), dropout,      view(at_sources), view(at_destinations),
        view(result),   accumulate,      has_scores};
  }

  // Takes the step on entries [first, end) of a row, and returns their result.
  template <class Order>
  [[nodiscard]] HALOGNN_HOST_DEVICE float walk(const Order& order, Count row, Count head,
                                               Count first, Count end) const {
    const bool adds_terms = step == SoftmaxStep::score && !has_scores;
    const bool reads_row = step == SoftmaxStep::score
                               ? adds_terms
                               : step != SoftmaxStep::weigh_gradient && !by_source();
    const float own = reads_row ? at_destinations(row, head) : 0;
    float total = identity_of(fold());
    for (Count at = first; at < end; ++at) {
      const float given = adds_terms ? at_sources(order.other_ends[at], head) + own : own;
      total = combine(fold(), total, visit(order.edge_at(at), head, given));
    }
    return total;
  }

  [[nodiscard]] HALOGNN_HOST_DEVICE float visit(Count edge, Count head, float given) const {
    const Count at = edge * heads + head;
    switch (step) {
      case SoftmaxStep::score:
        if (has_scores) return scores[at] = as_stored(scores[at], dropped);
        return scores[at] = as_stored(
                   given > given * attention_slope ? given : given * attention_slope, dropped);
      case SoftmaxStep::exponentiate:
        return shares[at] = decay(scores[at] - given);
      case SoftmaxStep::normalise: {
        const float share = shares[at] /= given;
        const bool drops = dropout.active();
        factors[at] =
            drops ? share * dropout.factor(dropout.row_key(edge_keys[edge]), head) : share;
        return 0;
      }
      case SoftmaxStep::weigh_gradient:
        return factors[at] * gradient[at];
      case SoftmaxStep::score_gradient:
        return gradient[at] = (factors[at] * gradient[at] - shares[at] * given) *
                              (has_scores || scores[at] > 0 ? 1 : attention_slope);
      default:
        return gradient[at];
    }
  }
};

}  // namespace halognn
