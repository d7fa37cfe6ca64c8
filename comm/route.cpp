#include "comm/route.h"

namespace halognn {
namespace {

// Row i holds the one entry rows[i].
Csr selection(const std::vector<LocalId>& rows) {
  Csr picks{std::vector<Count>(rows.size() + 1), rows};
  std::iota(picks.offsets.begin(), picks.offsets.end(), 0);
  return picks;
}

Csr transposed_rows(const Csr& block, Count columns, const std::vector<bool>& wanted) {
  return group_by_row<LocalId>(columns, [&](auto emit) {
    for (LocalId row = 0; row < block.rows(); ++row) {
      if (!wanted[row]) continue;
      for (const LocalId column : block[row]) emit(column, row);
    }
  });
}

}  // namespace

Route make_route(Device& device, const RoutePlan& plan) {
  const EdgeBlocks& edges = *plan.edges;
  const auto shared = [&](const Csr& block) { return device.adjacency({plan.edges, &block}); };
  const auto own = [&](Csr csr) { return device.adjacency(std::make_shared<Csr>(std::move(csr))); };
  return {.pack_copies = own(selection(plan.copies.lent.entries)),
          .owned_to_partial = shared(edges.owned_to_partial),
          .owned_to_owned = shared(edges.owned_to_owned),
          .copy_to_partial = shared(edges.copy_to_partial),
          .copy_to_owned = shared(edges.copy_to_owned),
          .add_partials =
              own(transposed(selection(plan.partials.lent.entries), edges.owned_to_owned.rows())),
          .source_scale = plan.source_scale,
          .destination_scale = plan.destination_scale,
          .copies = {plan.copies.lent.offsets, plan.copies.held_offsets},
          .partials = {plan.partials.held_offsets, plan.partials.lent.offsets},
          .partials_need_copies = edges.copy_to_partial.size() > 0};
}

RoutePlan transposed(const RoutePlan& plan, const std::vector<bool>& has_gradient) {
  const EdgeBlocks& edges = *plan.edges;
  const Count owned = edges.owned_to_owned.rows();
  return {.edges = std::make_shared<EdgeBlocks>(EdgeBlocks{
              .owned_to_owned = transposed_rows(edges.owned_to_owned, owned, has_gradient),
              .owned_to_partial =
                  transposed_rows(edges.copy_to_owned, plan.copies.held(), has_gradient),
              .copy_to_owned = transposed(edges.owned_to_partial, owned),
              .copy_to_partial = transposed(edges.copy_to_partial, plan.copies.held())}),
          .copies = plan.partials,
          .partials = plan.copies,
          .source_scale = plan.destination_scale,
          .destination_scale = plan.source_scale};
}

}  // namespace halognn
