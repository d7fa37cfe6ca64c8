#include "comm/halo/route.h"

namespace halognn {

Csr selection(const std::vector<LocalId>& rows) {
  Csr picks{std::vector<Count>(rows.size() + 1), rows};
  std::iota(picks.offsets.begin(), picks.offsets.end(), 0);
  return picks;
}

Route make_route(Device& device, const RoutePlan& plan) {
  const auto block = [&](const std::shared_ptr<const WeightedCsr>& edges, Count sources,
                         Scales source_scale, Scales destination_scale) {
    return device.adjacency(
        {edges, sources, std::move(source_scale), std::move(destination_scale), edges->weights});
  };
  if (!plan.has_peers()) {
    const Traffic none{plan.copies.held_offsets, plan.copies.held_offsets};
    return {.owned_to_owned = device.adjacency(plan.interior()), .copies = none, .partials = none};
  }
  const Count owned = plan.owned();
  const Count copies = plan.copies.held();
  const auto picks =
      std::make_shared<WeightedCsr>(WeightedCsr{selection(plan.copies.lent.entries)});
  const auto sums = std::make_shared<WeightedCsr>(
      WeightedCsr{transposed(selection(plan.partials.lent.entries), owned)});
  return {.pack_copies = block(picks, plan.sources, plan.source_scale, {}),
          .owned_to_partial = block(plan.owned_to_partial, plan.sources, plan.source_scale, {}),
          .owned_to_owned = device.adjacency(plan.interior()),
          .copy_to_partial = block(plan.copy_to_partial, copies, {}, {}),
          .copy_to_owned = block(plan.copy_to_owned, copies, {}, plan.destination_scale),
          .add_partials = block(sums, plan.partials.lent.size(), {}, plan.destination_scale),
          .copies = {plan.copies.lent.offsets, plan.copies.held_offsets},
          .partials = {plan.partials.held_offsets, plan.partials.lent.offsets},
          .two_rounds = plan.two_rounds};
}

}  // namespace halognn
