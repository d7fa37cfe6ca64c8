// Kernel bodies that walk an edge set. aggregate/edge_walks.h says what they compute.
#pragma once

#include "aggregate/cuda/long_rows.h"
#include "aggregate/edge_walks.h"

namespace halognn::gpu {

using Order = EdgeOrder<Span<LocalId>, Span<Count>>;
using Messages = MessageWalk<MatrixView, Span<float>>;
using Softmax = SoftmaxWalk<MatrixView, Span<float>, Span<std::int64_t>>;
using Scoring = ScoreWalk<MatrixView, Span<float>, Span<float>>;

struct MessageTerms {
  Order order;
  Messages walk;
  Count head_columns;

  HALOGNN_HOST_DEVICE float operator()(Count row, Count at, Count column, Count head) const {
    const MessageRule& rule = walk.rule;
    const Count edge = order.edge_at(at);
    const Count source = order.by_source ? row : order.other_ends[at];
    const Count destination = order.by_source ? order.other_ends[at] : row;
    float value = 0;
    if (rule.combines != Operator::copy_source)
      value = walk.heads > 0 ? walk.edge_factors[edge * walk.heads + head]
                             : walk.edge_vectors(edge, column);
    return rule.term(rule.combines == Operator::copy_edge ? 0 : walk.sources(source, column), value,
                     rule.reads_extremes() ? walk.extremes(destination, column) : 0,
                     rule.reads_gradient() ? walk.output_gradient(destination, column) : 0);
  }
};

struct FoldMessages {
  RowWork<Count> work;
  MessageTerms terms;

  HALOGNN_HOST_DEVICE void operator()(Count index, Count column) const {
    const auto task = work[index];
    if (task.skipped) return;
    const Reducer reducer = terms.walk.rule.fold();
    const Count head = column / terms.head_columns;
    float& target = task.target(task.target_row, column);
    float total = task.accumulate ? target : identity_of(reducer);
    for (Count at = task.entries.first; at < task.entries.end; ++at)
      total = combine(reducer, total, terms(task.entries.row, at, column, head));
    target = total;
  }
};

// A thread takes one of an edge's values, and sums over the columns that use it.
struct EdgeGradients {
  Span<LocalId> destinations;
  MessageTerms terms;

  HALOGNN_HOST_DEVICE void operator()(Count at, Count head) const {
    float sum = 0;
    for (Count column = 0; column < terms.head_columns; ++column)
      sum += terms(destinations[at], at, head * terms.head_columns + column, head);
    const Messages& walk = terms.walk;
    const Count edge = terms.order.edge_at(at);
    (walk.heads > 0 ? walk.factor_gradient[edge * walk.heads + head] : walk.result(edge, head)) =
        sum;
  }
};

struct FoldSoftmax {
  struct Operands {
    Order order;
    Softmax walk;
  };

  RowWork<Count> work;
  Operands operands;

  HALOGNN_HOST_DEVICE void operator()(Count index, Count head) const {
    const auto task = work[index];
    if (task.skipped) return;
    const Stretch& entries = task.entries;
    const float total =
        operands.walk.walk(operands.order, entries.row, head, entries.first, entries.end);
    float& target = task.target(task.target_row, head);
    target = task.accumulate ? combine(operands.walk.fold(), target, total) : total;
  }
};

struct ScoreTerms {
  Order order;
  Scoring walk;
  Count head_columns;

  HALOGNN_HOST_DEVICE float operator()(Count row, Count at, Count column) const {
    const Count source = order.by_source ? row : order.other_ends[at];
    const Count destination = order.by_source ? order.other_ends[at] : row;
    return score_term(walk.step,
                      walk.sources(source, column) + walk.destinations(destination, column),
                      walk.vectors[column]);
  }
};

struct EdgeScores {
  Span<LocalId> destinations;
  ScoreTerms terms;

  HALOGNN_HOST_DEVICE void operator()(Count at, Count head) const {
    float score = 0;
    for (Count column = 0; column < terms.head_columns; ++column)
      score += terms(destinations[at], at, head * terms.head_columns + column);
    terms.walk.edge_values[terms.order.edge_at(at) * terms.walk.heads + head] = score;
  }
};

struct FoldScoreGradients {
  RowWork<Count> work;
  ScoreTerms terms;

  HALOGNN_HOST_DEVICE void operator()(Count index, Count column) const {
    const auto task = work[index];
    if (task.skipped) return;
    const Count head = column / terms.head_columns;
    float total = 0;
    for (Count at = task.entries.first; at < task.entries.end; ++at)
      total += terms(task.entries.row, at, column) *
               terms.walk.edge_values[terms.order.edge_at(at) * terms.walk.heads + head];
    float& target = task.target(task.target_row, column);
    target = task.accumulate ? target + total : total;
  }
};

}  // namespace halognn::gpu
