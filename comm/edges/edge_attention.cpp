#include "comm/edges/edge_attention.h"

namespace halognn {

EdgeAttention::EdgeAttention(EdgeGraph& graph, const AttentionUse& use)
    : graph_(graph),
      use_(use),
      statistics_(graph.device().zero_matrix(graph.vertices(), use.statistics_columns())),
      values_(graph, End::source, use.width),
      destination_terms_(graph, End::destination, use.has_vectors ? use.width : use.heads),
      wide_rows_(graph, End::destination, use.width),
      head_rows_(graph, End::destination, use.statistics_columns()) {
  if (!use.has_vectors) source_terms_.emplace(graph, End::source, use.heads);
  if (use.drops) graph.open_dataset_rows();
  if (!use.needs_backward) return;
  backward_.emplace(Backward{{graph, End::destination, use.width},
                             {graph, End::destination, use.statistics_columns()},
                             {graph, End::source, use.width},
                             use.has_vectors ? GatheredRows(graph, End::destination, use.width)
                                             : GatheredRows(graph, End::source, use.heads)});
}

void EdgeAttention::walk(AttentionStep step, const Result& result, const Result& side) {
  const bool goes_back = step != AttentionStep::attend;
  for (const EdgeBlock& block : graph_.blocks()) {
    const auto target = [&](const Result& of) {
      return of.rows == nullptr ? WrittenRows{} : of.rows->target(block, of.owned);
    };
    graph_.device().submit(op::WalkAttention{
        block.edges,
        {step, use_.heads, values_.at(block), source_terms_ ? source_terms_->at(block) : MatrixId{},
         goes_back && !use_.has_vectors ? MatrixId{} : destination_terms_.at(block),
         inputs_.vectors, inputs_.dropout, graph_.dataset_rows(block, End::source),
         graph_.dataset_rows(block, End::destination),
         goes_back ? backward_.value().statistics.at(block) : MatrixId{},
         goes_back ? backward_.value().output_gradient.at(block) : MatrixId{},
         target(result).matrix, target(side).matrix, target(result).accumulate,
         target(side).accumulate}});
  }
  for (GatheredRows* rows : {result.rows, side.rows}) {
    if (rows != nullptr) rows->send();
  }
}

void EdgeAttention::sum(AttentionStep step, const Result& result, const Result& side) {
  walk(step, result, side);
  for (const Result& each : {result, side}) {
    if (each.rows != nullptr) each.rows->combine_into(each.owned.matrix);
  }
}

void EdgeAttention::forward(const Inputs& inputs, MatrixId output) {
  inputs_ = inputs;
  values_.share(inputs.values);
  if (source_terms_) source_terms_->share(inputs.source_terms);
  destination_terms_.share(inputs.destination_terms);
  walk(AttentionStep::attend, {&wide_rows_, {output}}, {&head_rows_, {statistics_}});
  if (!wide_rows_.fold()) return;
  graph_.device().submit(op::WalkAttention{
      wide_rows_.fold(),
      {.step = AttentionStep::merge,
       .heads = use_.heads,
       .values = wide_rows_.received(),
       .source_terms = head_rows_.received(),
       .destination_terms = use_.has_vectors ? MatrixId{} : inputs.destination_terms,
       .result = output,
       .side_result = statistics_,
       .accumulate = true,
       .accumulate_side = true}});
}

void EdgeAttention::backward(MatrixId output_gradient, const Gradients& found) {
  using enum AttentionStep;
  Backward& back = backward_.value();
  back.output_gradient.share(output_gradient);
  back.statistics.share(statistics_);
  sum(weigh, {}, {&head_rows_, {found.room}});
  graph_.device().submit(
      op::WalkAttention{graph_.blocks()[0].edges,
                        {.step = settle,
                         .heads = use_.heads,
                         .values = found.room,
                         .result = use_.has_vectors ? MatrixId{} : found.destination_terms,
                         .side_result = statistics_}});
  back.statistics.share(statistics_);
  const Result side{&back.side, {found.side}};
  if (use_.has_vectors) sum(destination_gradient, {&wide_rows_, {found.destination_terms}}, side);
  sum(source_gradient, {&back.values, found.values}, use_.has_vectors ? Result{} : side);
}

}  // namespace halognn
