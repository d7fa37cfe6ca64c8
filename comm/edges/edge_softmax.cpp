#include "comm/edges/edge_softmax.h"

namespace halognn {

EdgeSoftmax::EdgeSoftmax(EdgeGraph& graph, Count heads, bool trains, bool drops)
    : graph_(graph),
      peaks_(graph.device().zero_matrix(graph.vertices(), heads)),
      totals_(graph.device().zero_matrix(graph.vertices(), heads)),
      at_sources_(graph, End::source, heads),
      at_destinations_(graph, End::destination, heads),
      by_source_(graph, End::source, heads),
      by_destination_(graph, End::destination, heads) {
  const auto per_edge = [&] {
    return graph.device().floats(std::vector<float>(graph.size() * heads));
  };
  // Only the backward pass needs the scores, shares and factors in separate arrays.
  scores_ = per_edge();
  shares_ = trains ? per_edge() : scores_;
  factors_ = drops ? per_edge() : shares_;
  if (trains) gradient_ = per_edge();
  walk_ = {.heads = heads,
           .scores = scores_,
           .shares = shares_,
           .factors = factors_,
           .gradient = gradient_,
           .edge_keys = drops ? graph.edge_keys() : IntegersId{}};
}

void EdgeSoftmax::take_step(SoftmaxStep step, const EdgeBlock& block, MatrixId result,
                            bool accumulate) {
  walk_.step = step;
  walk_.at_sources = walk_.has_scores ? MatrixId{} : at_sources_.at(block);
  walk_.at_destinations =
      walk_.has_scores && step == SoftmaxStep::score ? MatrixId{} : at_destinations_.at(block);
  walk_.result = result;
  walk_.accumulate = accumulate;
  graph_.device().submit(op::WalkSoftmax{block.edges, walk_});
}

void EdgeSoftmax::gather(SoftmaxStep step, MatrixId result) {
  walk_.step = step;
  (walk_.by_source() ? by_source_ : by_destination_)
      .gather(walk_.fold(), result, false,
              [&](const EdgeBlock& block, MatrixId part, bool accumulate) {
                take_step(step, block, part, accumulate);
              });
}

EdgeValues EdgeSoftmax::forward(MatrixId source_terms, MatrixId destination_terms,
                                const Dropout& dropout) {
  walk_.dropout = dropout;
  walk_.has_scores = !source_terms;
  if (source_terms) {
    at_sources_.share(source_terms);
    at_destinations_.share(destination_terms);
  }
  gather(SoftmaxStep::score, peaks_);
  at_destinations_.share(peaks_);
  gather(SoftmaxStep::exponentiate, totals_);
  at_destinations_.share(totals_);
  // This step adds zeros to its result, so any matrix of the right rows serves.
  for (const EdgeBlock& block : graph_.blocks())
    take_step(SoftmaxStep::normalise, block, at_destinations_.at(block), true);
  return {{}, factors_, walk_.heads};
}

void EdgeSoftmax::backward(MatrixId source_gradient, MatrixId destination_gradient) {
  gather(SoftmaxStep::weigh_gradient, totals_);
  at_destinations_.share(totals_);
  if (walk_.has_scores) return gather(SoftmaxStep::score_gradient, peaks_);
  gather(SoftmaxStep::score_gradient, destination_gradient);
  gather(SoftmaxStep::source_gradient, source_gradient);
}

}  // namespace halognn
