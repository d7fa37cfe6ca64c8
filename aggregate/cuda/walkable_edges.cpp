#include "aggregate/cuda/walkable_edges.h"

namespace halognn::gpu {
namespace {

std::vector<LocalId> row_of_each_entry(const Csr& edges) {
  std::vector<LocalId> rows;
  rows.reserve(edges.size());
  for (LocalId row = 0; row < edges.rows(); ++row) rows.resize(edges.offsets[row + 1], row);
  return rows;
}

}  // namespace

WalkableEdges::WalkableEdges(Context& context, const EdgeSet& edges)
    : context_(&context),
      first_edge_(edges.first_edge),
      incoming_(context, edges.incoming->offsets),
      outgoing_(context, edges.outgoing.offsets),
      sources_(context.copy_of<LocalId>(edges.incoming->entries)),
      destinations_(context.copy_of<LocalId>(row_of_each_entry(*edges.incoming))),
      outgoing_ends_(context.copy_of<LocalId>(edges.outgoing.entries)),
      outgoing_edges_(context.copy_of<Count>(edges.outgoing_edges)) {}

void WalkableEdges::walk(const Messages& messages) const {
  const Count columns = std::max(messages.result.columns, messages.output_gradient.columns);
  const Count values = messages.heads > 0 ? messages.heads : columns;
  const MessageTerms terms{order(messages.by_source()), messages, columns / values};
  if (messages.rule.step == MessageStep::edge_gradient)
    return context_->launch({sources_.size, values}, EdgeGradients{destinations_.span(), terms});
  (messages.by_source() ? outgoing_ : incoming_)
      .walk<FoldMessages>(*context_, columns, terms, messages.result, messages.rule.fold(),
                          messages.accumulate);
}

void WalkableEdges::walk(const Softmax& softmax) const {
  (softmax.by_source() ? outgoing_ : incoming_)
      .walk<FoldSoftmax>(*context_, softmax.heads,
                         FoldSoftmax::Operands{order(softmax.by_source()), softmax}, softmax.result,
                         softmax.fold(), softmax.accumulate);
}

void WalkableEdges::walk(const Scoring& scoring) const {
  const Count columns = scoring.sources.columns;
  const ScoreTerms terms{order(scoring.by_source()), scoring, columns / scoring.heads};
  if (scoring.step == ScoreStep::score)
    return context_->launch({sources_.size, scoring.heads},
                            EdgeScores{destinations_.span(), terms});
  (scoring.by_source() ? outgoing_ : incoming_)
      .walk<FoldScoreGradients>(*context_, columns, terms, scoring.result, Reducer::sum,
                                scoring.accumulate);
}

}  // namespace halognn::gpu
