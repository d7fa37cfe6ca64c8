#include "comm/halo/route_plan.h"

#include <bit>

#include "base/random.h"

namespace halognn {
namespace {

// Compares hashes of the two multisets of edges, which takes no memory.
bool is_own_transpose(const WeightedCsr& edges, const Scales& destination_scale) {
  std::uint64_t difference = 0;
#pragma omp parallel for schedule(dynamic, 1024) reduction(+ : difference)
  for (Count row = 0; row < edges.rows(); ++row) {
    const bool kept = destination_scale[row] != 0;
    for (Count edge = edges.offsets[row]; edge < edges.offsets[row + 1]; ++edge) {
      const auto weight = std::bit_cast<std::uint32_t>(edges.weight(edge));
      const auto hash = [&](std::uint64_t from, std::uint64_t to) {
        return scramble((from << 32U | to) + weight * golden_gamma);
      };
      difference += hash(edges.entries[edge], row) - (kept ? hash(row, edges.entries[edge]) : 0);
    }
  }
  return difference == 0;
}

std::shared_ptr<const WeightedCsr> transposed_interior(const RoutePlan& plan) {
  if (is_own_transpose(*plan.owned_to_owned, plan.destination_scale)) return plan.owned_to_owned;
  return std::make_shared<WeightedCsr>(
      transposed_where(*plan.owned_to_owned, plan.owned(),
                       [&](Count row) { return plan.destination_scale[row] != 0; }));
}

}  // namespace

RoutePlan transposed(const RoutePlan& plan) {
  const auto flipped = [](const WeightedCsr& block, Count columns) {
    return std::make_shared<WeightedCsr>(
        transposed_where(block, columns, [](Count /*row*/) { return true; }));
  };
  return {.owned_to_owned = transposed_interior(plan),
          .owned_to_partial = flipped(*plan.copy_to_owned, plan.copies.held()),
          .copy_to_owned = flipped(*plan.owned_to_partial, plan.owned()),
          .copy_to_partial = flipped(*plan.copy_to_partial, plan.copies.held()),
          .copies = plan.partials,
          .partials = plan.copies,
          .source_scale = plan.destination_scale,
          .destination_scale = plan.source_scale,
          .two_rounds = plan.two_rounds};
}

}  // namespace halognn
