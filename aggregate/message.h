// DistGNN's aggregation primitive: an operator makes a message of each edge's source and the edge's
// own value, and a reducer combines the messages into a vertex. Every back end uses these formulas.
#pragma once

#include <array>
#include <limits>

#include "base/precision.h"

namespace halognn {

enum class Operator { add, sub, mul, div, copy_source, copy_edge };
// Kernels take a mean as a sum. It is divided once all ranks have added to it.
enum class Reducer { sum, mean, max, min };

// In the order of the values above.
inline constexpr std::array operator_names{"add", "sub", "mul", "div", "copy-source", "copy-edge"};
inline constexpr std::array reducer_names{"sum", "mean", "max", "min"};

inline const char* name_of(Operator kind) { return operator_names.at(static_cast<int>(kind)); }
inline const char* name_of(Reducer kind) { return reducer_names.at(static_cast<int>(kind)); }

constexpr bool picks_one(Reducer reducer) {
  return reducer == Reducer::max || reducer == Reducer::min;
}

constexpr float identity_of(Reducer reducer) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  if (!picks_one(reducer)) return 0;
  return reducer == Reducer::max ? -infinity : infinity;
}

// A NaN stays, and shows in the loss.
constexpr float combine(Reducer reducer, float so_far, float next) {
  if (!picks_one(reducer)) return so_far + next;
  const float better = (reducer == Reducer::max ? next > so_far : next < so_far) ? next : so_far;
  return next == next ? better : next;  // NOLINT(misc-redundant-expression)
}

struct EdgeMessage {
  float value;
  float source_slope;
  float edge_slope;
};

constexpr EdgeMessage message_of(Operator kind, float source, float edge) {
  switch (kind) {
    case Operator::add:
      return {source + edge, 1, 1};
    case Operator::sub:
      return {source - edge, 1, -1};
    case Operator::mul:
      return {source * edge, edge, source};
    case Operator::div:
      return {source / edge, 1 / edge, -source / edge / edge};
    case Operator::copy_source:
      return {source, 1, 0};
    default:
      return {edge, 0, 1};
  }
}

// What a walk over the edges finds. Messages that tie for a maximum or minimum share its gradient
// equally, as in PyG, since any choice among them would depend on the partition.
enum class MessageStep {
  reduce,           // At each destination.
  count_ties,       // At each destination.
  source_gradient,  // At each source.
  edge_gradient
};

struct MessageRule {
  MessageStep step = MessageStep::reduce;
  Operator combines = Operator::copy_source;
  Reducer reducer = Reducer::sum;

  [[nodiscard]] constexpr bool reads_extremes() const {
    return step != MessageStep::reduce && picks_one(reducer);
  }
  [[nodiscard]] constexpr bool reads_gradient() const { return step > MessageStep::count_ties; }
  // How the terms of a row are combined.
  [[nodiscard]] constexpr Reducer fold() const {
    return step == MessageStep::reduce ? reducer : Reducer::sum;
  }

  // One edge's part in one column. The extreme and the gradient are its destination's.
  [[nodiscard]] constexpr float term(float source, float edge, float extreme, float gradient,
                                     std::uint32_t dropped) const {
    const EdgeMessage message = message_of(combines, source, edge);
    if (step == MessageStep::reduce) return message.value;
    const float slope =
        step == MessageStep::source_gradient ? message.source_slope : message.edge_slope;
    const float share = step == MessageStep::count_ties ? 1 : gradient * slope;
    return !picks_one(reducer) || as_stored(message.value, dropped) == extreme ? share : 0;
  }
};

}  // namespace halognn
