// Attention over the edges into each vertex, in walks that store nothing for an edge. Each head has
// an equal run of the columns. It sums the sources' values by the softmax of the edges' scores.
//
// GAT's score is LeakyReLU(source's term + destination's term). GATv2's is the dot product of the
// head's vector with LeakyReLU(source's values + destination's terms).
//
// A destination keeps only its HeadStatistics, from which the backward walks work out each edge's
// weight again.
#pragma once

#include "base/activation.h"
#include "base/host_device.h"
#include "base/nonlinearity.h"
#include "base/precision.h"

namespace halognn {

constexpr float leaky_slope(float input) { return input > 0 ? 1 : 0.2F; }
constexpr float leaky_relu(float input) { return input * leaky_slope(input); }

// What a destination keeps for each head, in four neighbouring columns. The peak and the total are
// the log-sum-exp of its scores, in two parts so that a large score costs no digits. Scores are
// rounded as the matrices are, so that the peak is stored exactly.
struct HeadStatistics {
  static constexpr Count columns = 4;

  float term = 0;  // GAT's, so that a walk by source finds all in one place.
  float peak = -0x1p126F;
  float total = 0;  // Of exp(score - peak).
  // The mean of the shares' gradients, weighted by the shares.
  float mean_gradient = 0;

  [[nodiscard]] constexpr float share_of(float score) const { return decay(score - peak) / total; }
};

// `dot` is that of the source's values with the output's gradient, and `kept` dropout's factor.
constexpr float score_gradient(float share, float kept, float dot, float mean_gradient) {
  return share * (kept * dot - mean_gradient);
}

// For Dropout::factor(), whose columns are the heads. It takes the dataset's rows of the two ends.
constexpr std::uint64_t edge_key(const Dropout& dropout, std::uint64_t source,
                                 std::uint64_t destination) {
  return derive_key(dropout.key, derive_key(destination, source));
}

// What `weigh` sums for each head, in four neighbouring columns of which the last is zero. GAT's
// gradient is linear in them, so it needs no second walk once the mean is known.
struct HeadSums {
  float gradients = 0;         // Of share * kept * dot.
  float sloped_gradients = 0;  // The same times the slope of GAT's LeakyReLU.
  float sloped_shares = 0;

  [[nodiscard]] constexpr float term_gradient() const {
    return sloped_gradients - gradients * sloped_shares;
  }
};

// Each step says what it writes to `result`, and what to `side_result`.
enum class AttentionStep {
  // By destination: the output over these edges, and its statistics. A row without edges gets zeros
  // and the initial statistics. If it accumulates, both are merged with what is there.
  attend,
  // The same, where a source is the output of some other edges of the destination, and its terms
  // are that output's statistics.
  merge,
  // By destination: nothing, and the HeadSums.
  weigh,
  // It reads no edges, but the whole HeadSums in `values`. It sets the gradient of GAT's
  // destination terms if there is a result, and the mean gradient in the statistics that are the
  // side result.
  settle,
  // By destination, for GATv2 alone: the terms' gradient, and this row's part of the vectors'.
  destination_gradient,
  // By source: the values' gradient, and for GAT alone that of the sources' terms.
  source_gradient
};

// As in aggregate/edge_walks.h, these are handles or a back end's views.
template <class Rows, class Vectors, class Keys>
struct AttentionWalk {
  AttentionStep step = AttentionStep::attend;
  Count heads = 1;
  Rows values;
  Rows source_terms;       // GAT has a column for each head, and GATv2 none.
  Rows destination_terms;  // GAT's are read only forward. GATv2's are as wide as the values.
  Vectors vectors;         // Only GATv2 has them.
  Dropout dropout;
  // The dataset's rows of the ends, so that dropout is the same under every partition.
  Keys source_rows;
  Keys destination_rows;
  Rows statistics;  // This and the next are the destinations', for the backward steps.
  Rows output_gradient;
  Rows result;
  Rows side_result;
  bool accumulate = false;
  bool accumulate_side = false;

  [[nodiscard]] constexpr bool by_source() const { return step == AttentionStep::source_gradient; }

  [[nodiscard]] constexpr bool has_vectors() const { return source_terms.columns == 0; }

  HALOGNN_HOST_DEVICE void settle(Count row, Count head) const {
    const Count first = head * HeadStatistics::columns;
    const HeadSums sums{values(row, first), values(row, first + 1), values(row, first + 2)};
    side_result.set(row, first + 3, sums.gradients);
    if (result.columns > 0) result.set(row, head, sums.term_gradient());
  }

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return AttentionWalk<decltype(view(values)), decltype(view(vectors)),
                         decltype(view(source_rows))>{step,
                                                      heads,
                                                      view(values),
                                                      view(source_terms),
                                                      view(destination_terms),
                                                      view(vectors),
                                                      dropout,
                                                      view(source_rows),
                                                      view(destination_rows),
                                                      view(statistics),
                                                      view(output_gradient),
                                                      view(result),
                                                      view(side_result),
                                                      accumulate,
                                                      accumulate_side};
  }
};

}  // namespace halognn
