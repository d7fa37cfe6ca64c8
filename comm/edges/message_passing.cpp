#include "comm/edges/message_passing.h"

namespace halognn {

MessagePassing::MessagePassing(EdgeGraph& graph, const MessageUse& use)
    : graph_(graph), use_(use), at_destinations_(graph, End::destination, use.width) {
  const auto new_matrix = [&] { return graph.device().zero_matrix(graph.vertices(), use.width); };
  if (use.combines != Operator::copy_edge) sources_.emplace(graph, End::source, use.width);
  if (use.reducer != Reducer::sum) factors_ = graph.factors_for(use.reducer);
  if (!use.needs_backward) return;
  shared_gradient_.emplace(graph, End::destination, use.width);
  if (sources_) at_sources_.emplace(graph, End::source, use.width);
  if (use.reducer != Reducer::sum) message_gradient_ = new_matrix();
  if (!picks_one(use.reducer)) return;
  extremes_ = new_matrix();
  shared_extremes_.emplace(graph, End::destination, use.width);
}

MessageWalk<MatrixId, FloatsId> MessagePassing::walk_for(MessageStep step, const EdgeBlock& block) {
  const MessageRule rule{step, use_.combines, use_.reducer};
  return {.rule = rule,
          .sources = sources_ ? sources_->at(block) : MatrixId{},
          .edge_vectors = edge_values_.vectors,
          .edge_factors = edge_values_.factors,
          .heads = edge_values_.heads,
          .extremes = rule.reads_extremes() ? shared_extremes_->at(block) : MatrixId{},
          .output_gradient = rule.reads_gradient() ? shared_gradient_->at(block) : MatrixId{}};
}

void MessagePassing::gather(GatheredRows& rows, MessageStep step, MatrixId result,
                            bool accumulate) {
  rows.gather(MessageRule{step, use_.combines, use_.reducer}.fold(), result, accumulate,
              [&](const EdgeBlock& block, MatrixId part, bool adds) {
                auto walk = walk_for(step, block);
                walk.result = part;
                walk.accumulate = adds;
                graph_.device().submit(op::WalkMessages{block.edges, walk});
              });
}

void MessagePassing::forward(MatrixId sources, const EdgeValues& edge_values, MatrixId output) {
  edge_values_ = edge_values;
  if (sources_) sources_->share(sources);
  const MatrixId reduced = extremes_.id() ? extremes_.id() : output;
  gather(at_destinations_, MessageStep::reduce, reduced, false);
  if (factors_.id()) graph_.device().submit(op::ScaleRows{reduced, factors_, {}, output});
}

void MessagePassing::start_backward(MatrixId output_gradient) {
  if (use_.reducer == Reducer::sum) return shared_gradient_->share(output_gradient);
  MatrixId ties;
  if (shared_extremes_) {
    ties = message_gradient_;
    shared_extremes_->share(extremes_);
    gather(at_destinations_, MessageStep::count_ties, ties, false);
  }
  graph_.device().submit(op::ScaleRows{output_gradient, factors_, ties, message_gradient_});
  shared_gradient_->share(message_gradient_);
}

void MessagePassing::find_source_gradient(MatrixId gradient, bool accumulate) {
  gather(at_sources_.value(), MessageStep::source_gradient, gradient, accumulate);
}

void MessagePassing::find_edge_gradient(const EdgeValues& gradient) {
  for (const EdgeBlock& block : graph_.blocks()) {
    auto walk = walk_for(MessageStep::edge_gradient, block);
    walk.result = gradient.vectors;
    walk.factor_gradient = gradient.factors;
    graph_.device().submit(op::WalkMessages{block.edges, walk});
  }
}

}  // namespace halognn
