#include "comm/route.h"

namespace halognn {
namespace {

// Row i holds the one entry rows[i].
Csr selection(const std::vector<LocalId>& rows) {
  Csr picks{std::vector<Count>(rows.size() + 1), rows};
  std::iota(picks.offsets.begin(), picks.offsets.end(), 0);
  return picks;
}

}  // namespace

Route make_route(Device& device, const RoutePlan& plan) {
  const auto own = [&](Csr csr) { return device.adjacency(std::make_shared<Csr>(std::move(csr))); };
  const auto scale = [&](const std::vector<float>& factors) {
    return factors.empty() ? Floats{} : device.floats(factors);
  };
  const Floats destination_scale = scale(plan.destination_scale);
  return {.pack_copies = own(selection(plan.copies.lent.entries)),
          .owned_to_partial = device.adjacency(plan.owned_to_partial),
          .owned_to_owned = device.adjacency(plan.owned_to_owned),
          .copy_to_partial = device.adjacency(plan.copy_to_partial),
          .copy_to_owned = device.adjacency(plan.copy_to_owned),
          .add_partials = own(transposed(selection(plan.partials.lent.entries), plan.owned())),
          .source_scale = scale(plan.source_scale),
          .destination_scale = destination_scale,
          .interior_scale = destination_scale,
          .copies = {plan.copies.lent.offsets, plan.copies.held_offsets},
          .partials = {plan.partials.held_offsets, plan.partials.lent.offsets},
          .two_rounds = plan.two_rounds};
}

}  // namespace halognn
