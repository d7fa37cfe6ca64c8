#include "comm/halo/route_plan.h"

#include <bit>

#include "base/random.h"

namespace halognn {
namespace {

// Compares hashes of the two multisets of edges, which takes no memory.
bool is_own_transpose(const WeightedCsr& edges) {
  std::uint64_t difference = 0;
#pragma omp parallel for schedule(dynamic, 1024) reduction(+ : difference)
  for (Count row = 0; row < edges.rows(); ++row) {
    for (Count edge = edges.offsets[row]; edge < edges.offsets[row + 1]; ++edge) {
      const auto weight = std::bit_cast<std::uint32_t>(edges.weight(edge));
      const auto hash = [&](std::uint64_t from, std::uint64_t to) {
        return scramble((from << 32U | to) + weight * golden_gamma);
      };
      difference += hash(edges.entries[edge], row) - hash(row, edges.entries[edge]);
    }
  }
  return difference == 0;
}

std::shared_ptr<const WeightedCsr> transposed_interior(const RoutePlan& plan, bool shares_edges) {
  const WeightedCsr& edges = *plan.owned_to_owned;
  Count skipped = 0;
  for (Count row = 0; row < edges.rows(); ++row)
    skipped += plan.destination_scale[row] == 0 ? edges.degree(row) : 0;
  // Where rows are long, a CPU's kernel skips some edges as fast as it sums a copy without them.
  constexpr Count long_row = 64;
  const bool can_skip = shares_edges && edges.weights.empty() && 2 * skipped < edges.size() &&
                        edges.size() >= long_row * edges.rows();
  if (plan.sources == plan.owned() && (skipped == 0 || can_skip) && is_own_transpose(edges))
    return plan.owned_to_owned;
  return std::make_shared<WeightedCsr>(
      transposed_where(*plan.owned_to_owned, plan.sources,
                       [&](Count row) { return plan.destination_scale[row] != 0; }));
}

}  // namespace

RoutePlan transposed(const RoutePlan& plan, bool shares_edges) {
  const auto flipped = [&](const WeightedCsr& block, Count columns) {
    return std::make_shared<WeightedCsr>(transposed_where(block, plan.has_peers() ? columns : 0,
                                                          [](Count /*row*/) { return true; }));
  };
  return {.owned_to_owned = transposed_interior(plan, shares_edges),
          .owned_to_partial = flipped(*plan.copy_to_owned, plan.copies.held()),
          .copy_to_owned = flipped(*plan.owned_to_partial, plan.sources),
          .copy_to_partial = flipped(*plan.copy_to_partial, plan.copies.held()),
          .copies = plan.partials,
          .partials = plan.copies,
          .source_scale = plan.destination_scale,
          .destination_scale = plan.source_scale,
          .two_rounds = plan.two_rounds,
          .sources = plan.owned()};
}

}  // namespace halognn
