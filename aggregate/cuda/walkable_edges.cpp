#include "aggregate/cuda/walkable_edges.h"

#include <utility>

namespace halognn::gpu {
namespace {

// An edge takes longer here than in a plain sum, so the pieces are shorter.
constexpr Count piece_edges = 128;

std::vector<LocalId> row_of_each_entry(const Csr& edges) {
  std::vector<LocalId> rows;
  rows.reserve(edges.size());
  for (LocalId row = 0; row < edges.rows(); ++row) rows.resize(edges.offsets[row + 1], row);
  return rows;
}

template <AttentionStep step, bool has_vectors>
void launch_heads(Context& context, const AttentionWork& work) {
  const MatrixView head{.columns = work.head_columns, .precision = work.precision};
  const Count lanes = Team::size_for(std::max<Count>(head.octets(), rows_in_flight));
  const Grid grid{work.tasks.size * work.walk.heads, lanes};
  // The first head is aligned only if all are. Subtotals are aligned wherever the model's rows are.
  const MatrixView whole = MatrixView::padded(nullptr, 0, work.walk.values.columns, work.precision);
  if (whole.column_range(0, work.head_columns).vector_columns == 0)
    return context.launch(grid, WalkHeads<step, has_vectors, Form::entries>{work});
  work.walk.values.is_short()
      ? context.launch(grid, WalkHeads<step, has_vectors, Form::shorts>{work})
      : context.launch(grid, WalkHeads<step, has_vectors, Form::floats>{work});
}

void launch_step(Context& context, const AttentionWork& work) {
  using enum AttentionStep;
  const bool has_vectors = work.walk.has_vectors();
  switch (work.walk.step) {
    case attend:
      return (has_vectors ? launch_heads<attend, true> : launch_heads<attend, false>)(context,
                                                                                      work);
    case merge:
      return launch_heads<merge, false>(context, work);
    case weigh:
      return (has_vectors ? launch_heads<weigh, true> : launch_heads<weigh, false>)(context, work);
    case destination_gradient:
      return launch_heads<destination_gradient, true>(context, work);
    default:
      return (has_vectors ? launch_heads<source_gradient, true>
                          : launch_heads<source_gradient, false>)(context, work);
  }
}

}  // namespace

WalkableEdges::WalkableEdges(Context& context, const EdgeSet& edges)
    : context_(&context),
      first_edge_(edges.first_edge),
      incoming_(context, edges.incoming->offsets, piece_edges),
      outgoing_(context, edges.outgoing.offsets, piece_edges),
      sources_(context.copy_of<LocalId>(edges.incoming->entries)),
      outgoing_ends_(context.copy_of<LocalId>(edges.outgoing.entries)),
      outgoing_edges_(context.copy_of<Count>(edges.outgoing_edges)) {
  if (edges.have_values)
    destinations_ = context.copy_of<LocalId>(row_of_each_entry(*edges.incoming));
}

void WalkableEdges::walk(const Messages& messages) const {
  const Count columns = std::max(messages.result.columns, messages.output_gradient.columns);
  const Count values = messages.heads > 0 ? messages.heads : columns;
  const MessageTerms terms{order(messages.by_source()), messages, columns / values};
  if (messages.rule.step != MessageStep::edge_gradient) {
    (messages.by_source() ? outgoing_ : incoming_)
        .walk<FoldMessages>(*context_, {.columns = columns}, terms, messages.result,
                            messages.rule.fold(), messages.accumulate);
  } else if (messages.heads == 0) {
    context_->launch({sources_.size, columns}, VectorGradients{destinations_.span(), terms});
  } else {
    context_->launch({sources_.size, Team::size_for(divide_up(terms.head_columns, 4))},
                     FactorGradients{destinations_.span(), terms});
  }
}

void WalkableEdges::walk(const Attention& attention) const {
  if (attention.step == AttentionStep::settle)
    return context_->launch({attention.values.rows, attention.heads}, SettleHeads{attention});
  const RowTasks& rows = attention.by_source() ? outgoing_ : incoming_;
  const MatrixView& result = attention.result;
  const MatrixView& side = attention.side_result;
  const bool only_adds = attention.accumulate && (attention.accumulate_side || side.columns == 0);
  AttentionWork work{
      attention,
      rows.tasks(!only_adds),
      order(attention.by_source()).other_ends,
      {context_->subtotals(rows.pieces(), result.columns), result, attention.accumulate},
      {context_->scratch(rows.pieces(), side.columns), side, attention.accumulate_side},
      attention.values.columns / attention.heads,
      attention.values.precision};
  launch_step(*context_, work);
  if (attention.step > AttentionStep::merge) {
    rows.combine_pieces(*context_, work.results);
    return rows.combine_pieces(*context_, work.side_results);
  }
  if (attention.has_vectors()) work.walk.destination_terms = {};
  work.walk.step = AttentionStep::merge;
  work.walk.values = std::exchange(work.results.subtotals, {});
  work.walk.source_terms = std::exchange(work.side_results.subtotals, {});
  work.tasks = rows.long_rows();
  work.other_ends = {};
  launch_step(*context_, work);
}

}  // namespace halognn::gpu
