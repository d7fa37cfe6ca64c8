#include "aggregate/cpu/edge_walks.h"

#include "aggregate/cpu/edge_dots.h"
#include "aggregate/cpu/message_slabs.h"
#include "base/memory/workspace.h"
#include "base/shared_tasks.h"

namespace halognn {
namespace {

constexpr Count rows_per_walk = 256;

bool is_weighted_sum(const SlabMessageWalk& walk) {
  const MessageRule& rule = walk.rule;
  return !picks_one(rule.reducer) && (rule.step == MessageStep::reduce || walk.by_source()) &&
         (rule.combines == Operator::copy_source ||
          (rule.combines == Operator::mul && walk.heads == 1));
}

bool is_dot_product(const SlabMessageWalk& walk) {
  const MessageRule& rule = walk.rule;
  return rule.step == MessageStep::edge_gradient && rule.combines == Operator::mul &&
         !picks_one(rule.reducer) && walk.heads == 1;
}

void take_weighted_sum(const EdgeSet& edges, const SlabMessageWalk& walk,
                       AggregationKernel sum_kernel) {
  const Count weights = walk.rule.combines == Operator::mul ? edges.incoming->size() : 0;
  if (!walk.by_source()) {
    return sum_kernel(
        {.adjacency = edges.incoming.get(),
         .input = walk.sources,
         .output = walk.result,
         .edge_weights = walk.edge_factors.subspan(weights > 0 ? edges.first_edge : 0, weights),
         .accumulate = walk.accumulate});
  }
  const Workspace by_source(weights);
#pragma omp parallel for schedule(static)
  for (Count at = 0; at < weights; ++at)
    by_source.data()[at] = walk.edge_factors[edges.outgoing_edges[at]];
  sum_kernel({.adjacency = &edges.outgoing,
              .input = walk.output_gradient,
              .output = walk.result,
              .edge_weights = {by_source.data(), narrow<std::size_t>(weights)},
              .accumulate = walk.accumulate});
}

}  // namespace

void walk_messages(const EdgeSet& edges, const SlabMessageWalk& walk,
                   AggregationKernel sum_kernel) {
  if (is_weighted_sum(walk)) return take_weighted_sum(edges, walk, sum_kernel);
  if (is_dot_product(walk)) {
    return find_edge_dots(*edges.incoming, walk.sources, walk.output_gradient,
                          walk.factor_gradient.subspan(edges.first_edge));
  }
  const Count slabs = std::max(walk.result.slab_count(), walk.output_gradient.slab_count());
  for (Count slab = 0; slab < slabs; ++slab) {
    share_rows(edges.in_order(walk.by_source()).rows(), rows_per_walk,
               [&](Count first, Count end) { walk_message_slab(edges, walk, slab, first, end); });
  }
}

}  // namespace halognn
