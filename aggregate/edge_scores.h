// GATv2's scores. For each head, an edge's is the dot product of the head's vector with the
// LeakyReLU of its source's row plus its destination's. The heads have equal runs of the columns.
#pragma once

#include "base/host_device.h"
#include "base/ids.h"

namespace halognn {

inline constexpr float attention_slope = 0.2F;  // Of the LeakyReLU, below zero.

enum class ScoreStep {
  score,                 // Sets the edges' values.
  vector_gradient,       // Finds each destination's part of it.
  destination_gradient,  // These three read the scores' gradient in the edges' values.
  source_gradient
};

// As in aggregate/edge_walks.h, these are handles or a back end's views.
template <class Rows, class Values, class Vectors>
struct ScoreWalk {
  ScoreStep step = ScoreStep::score;
  Count heads = 1;
  Values edge_values;  // There are `heads` for each edge.
  Vectors vectors;
  Rows sources;
  Rows destinations;
  Rows result;
  bool accumulate = false;

  [[nodiscard]] constexpr bool by_source() const { return step == ScoreStep::source_gradient; }

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return ScoreWalk<decltype(view(result)), decltype(view(edge_values)), decltype(view(vectors))>{
        step,          heads,         view(edge_values),
        view(vectors), view(sources), view(destinations),
        view(result),  accumulate};
  }
};

// One edge's part in one column, before the factor of its score's gradient.
HALOGNN_HOST_DEVICE inline float score_term(ScoreStep step, float sum_of_ends, float vector) {
  const float slope = sum_of_ends > 0 ? 1 : attention_slope;
  if (step == ScoreStep::score) return slope * sum_of_ends * vector;
  return slope * (step == ScoreStep::vector_gradient ? sum_of_ends : vector);
}

}  // namespace halognn
