// Kernel bodies that pass messages over an edge set. aggregate/edge_walks.h says what they compute.
#pragma once

#include "aggregate/cuda/row_work.h"
#include "aggregate/edge_walks.h"
#include "base/cuda/team.h"

namespace halognn::gpu {

using Order = EdgeOrder<Span<LocalId>, Span<Count>>;
using Messages = MessageWalk<MatrixView, Span<float>>;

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
                     rule.reads_gradient() ? walk.output_gradient(destination, column) : 0,
                     dropped_bits(walk.extremes.precision));
  }
};

struct FoldMessages {
  RowWork work;
  MessageTerms terms;

  HALOGNN_HOST_DEVICE void operator()(Count index, Count column) const {
    const Task task = work.tasks[index];
    const Reducer reducer = terms.walk.rule.fold();
    const Count head = column / terms.head_columns;
    const MatrixView target = work.results.row_of(index, task);
    float total = work.results.adds(index) ? target(0, column) : identity_of(reducer);
    for (Count at = task.first; at < task.first + task.size; ++at)
      total = combine(reducer, total, terms(task.row, at, column, head));
    target.set(0, column, total);
  }
};

// For edges that have vectors.
struct VectorGradients {
  Span<LocalId> destinations;
  MessageTerms terms;

  HALOGNN_HOST_DEVICE void operator()(Count at, Count column) const {
    terms.walk.result.set(terms.order.edge_at(at), column,
                          terms(destinations[at], at, column, column));
  }
};

// A team takes an edge, and for each factor sums over the columns that use it.
struct FactorGradients {
  Span<LocalId> destinations;
  MessageTerms terms;

  HALOGNN_HOST_DEVICE void operator()(Count at, const Team& team) const {
    const Messages& walk = terms.walk;
    for (Count head = 0; head < walk.heads; ++head) {
      const float sum = team.sum(terms.head_columns, [&](Count column) {
        return terms(destinations[at], at, head * terms.head_columns + column, head);
      });
      team.once([&] { walk.factor_gradient[terms.order.edge_at(at) * walk.heads + head] = sum; });
    }
  }
};

}  // namespace halognn::gpu
