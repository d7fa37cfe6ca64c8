#include "comm/halo/restricted_plan.h"

namespace halognn {
namespace {

// Counts the wanted places before each place, which gives the new number of one that stays.
std::vector<Count> ranks_among(const VertexValues& wanted) {
  std::vector<Count> before{0};
  for (const double flag : wanted) before.push_back(before.back() + (flag != 0 ? 1 : 0));
  return before;
}

Replicas kept_replicas(const Replicas& all, const VertexValues& held_wanted,
                       const VertexValues& lent_wanted) {
  Replicas kept{all.held_offsets, {all.lent.offsets, {}}};
  const std::vector<Count> held_before = ranks_among(held_wanted);
  const std::vector<Count> lent_before = ranks_among(lent_wanted);
  for (Count& offset : kept.held_offsets) offset = held_before[offset];
  for (Count& offset : kept.lent.offsets) offset = lent_before[offset];
  for (Count at = 0; at < all.lent.size(); ++at) {
    if (lent_wanted[at] != 0) kept.lent.entries.push_back(all.lent.entries[at]);
  }
  return kept;
}

enum class Unwanted { removed, emptied };

std::shared_ptr<WeightedCsr> kept_rows(const WeightedCsr& block, const VertexValues& wanted,
                                       Unwanted unwanted) {
  auto kept = std::make_shared<WeightedCsr>();
  for (Count row = 0; row < block.rows(); ++row) {
    if (wanted[row] != 0) kept->append(block, block.offsets[row], block.offsets[row + 1]);
    if (wanted[row] != 0 || unwanted == Unwanted::emptied) kept->end_row();
  }
  return kept;
}

}  // namespace

RoutePlan restricted(Communicator& ranks, const RoutePlan& all, const VertexValues& wanted) {
  VertexValues partial_wanted = from_owners(ranks, all.partials, wanted);
  for (Count row = 0; row < all.partials.held(); ++row) {
    if (all.owned_to_partial->degree(row) + all.copy_to_partial->degree(row) == 0)
      partial_wanted[row] = 0;
  }
  const auto copy_to_owned = kept_rows(*all.copy_to_owned, wanted, Unwanted::emptied);
  const auto copy_to_partial = kept_rows(*all.copy_to_partial, partial_wanted, Unwanted::removed);
  VertexValues copy_wanted(all.copies.held());
  for (const auto& block : {copy_to_owned, copy_to_partial}) {
    for (const LocalId copy : block->entries) copy_wanted[copy] = 1;
  }
  const std::vector<Count> copy_numbers = ranks_among(copy_wanted);
  for (const auto& block : {copy_to_owned, copy_to_partial}) {
    for (LocalId& copy : block->entries) copy = narrow<LocalId>(copy_numbers[copy]);
  }

  RoutePlan plan = all;
  plan.owned_to_partial = kept_rows(*all.owned_to_partial, partial_wanted, Unwanted::removed);
  if (all.copy_to_owned->size() > 0) plan.copy_to_owned = copy_to_owned;
  plan.copy_to_partial = copy_to_partial;
  plan.copies = kept_replicas(all.copies, copy_wanted, to_owners(ranks, all.copies, copy_wanted));
  plan.partials =
      kept_replicas(all.partials, partial_wanted, to_owners(ranks, all.partials, partial_wanted));
  // The interior block is large, so it is shared, and its unwanted rows are skipped by their scale.
  std::vector<float> scales(all.owned());
  for (Count row = 0; row < all.owned(); ++row) {
    if (wanted[row] != 0) scales[row] = all.destination_scale[row];
  }
  plan.destination_scale = Scales(std::move(scales));
  return plan;
}

}  // namespace halognn
