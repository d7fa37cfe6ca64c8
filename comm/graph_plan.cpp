#include "comm/graph_plan.h"

#include <array>

namespace halognn {
namespace {

using Values = std::vector<double>;  // One a vertex. As flags, zero means no.

// Gives each replica held here its owner's value.
Values from_owners(Communicator& ranks, const Replicas& replicas, const Values& owned) {
  Values lent;
  for (const LocalId vertex : replicas.lent.entries) lent.push_back(owned[vertex]);
  return ranks.swap_rows(std::move(lent), replicas.lent.offsets, replicas.held_offsets);
}

// Returns a value for each entry of `replicas.lent`.
Values to_owners(Communicator& ranks, const Replicas& replicas, Values held) {
  return ranks.swap_rows(std::move(held), replicas.held_offsets, replicas.lent.offsets);
}

void add_sums(const Csr& block, const Values& sources, Values& sums) {
  block.for_each([&](Count row, LocalId source) { sums[row] += sources[source]; });
}

std::vector<float> interior_gains(Communicator& ranks, const RoutePlan& plan) {
  Values weights(plan.source_scale.span().begin(), plan.source_scale.span().end());
  weights.resize(plan.owned(), 1);
  const Values copies = from_owners(ranks, plan.copies, weights);
  Values partials(plan.partials.held());
  add_sums(*plan.owned_to_partial, weights, partials);
  add_sums(*plan.copy_to_partial, copies, partials);
  const Values received = to_owners(ranks, plan.partials, std::move(partials));

  Values remote(plan.owned());
  add_sums(*plan.copy_to_owned, copies, remote);
  for (std::size_t at = 0; at < received.size(); ++at)
    remote[plan.partials.lent.entries[at]] += received[at];
  std::vector<float> gains(plan.owned(), 1);
  for (Count row = 0; row < plan.owned(); ++row) {
    if (remote[row] == 0) continue;
    double interior = 0;
    for (const LocalId source : (*plan.owned_to_owned)[row]) interior += weights[source];
    if (interior > 0) gains[row] = static_cast<float>(1 + remote[row] / interior);
  }
  return gains;
}

// For each place, how many wanted ones precede it: the new number of one that stays.
std::vector<Count> ranks_among(const Values& wanted) {
  std::vector<Count> before{0};
  for (const double flag : wanted) before.push_back(before.back() + (flag != 0 ? 1 : 0));
  return before;
}

Replicas kept_replicas(const Replicas& all, const Values& held_wanted, const Values& lent_wanted) {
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

std::shared_ptr<Csr> kept_rows(const Csr& block, const Values& wanted, Unwanted unwanted) {
  auto kept = std::make_shared<Csr>();
  for (Count row = 0; row < block.rows(); ++row) {
    if (wanted[row] != 0)
      kept->entries.insert(kept->entries.end(), block[row].begin(), block[row].end());
    if (wanted[row] != 0 || unwanted == Unwanted::emptied) kept->end_row();
  }
  return kept;
}

RoutePlan restricted(Communicator& ranks, const RoutePlan& all, const Values& wanted) {
  const Values partial_wanted = from_owners(ranks, all.partials, wanted);
  const auto copy_to_owned = kept_rows(*all.copy_to_owned, wanted, Unwanted::emptied);
  const auto copy_to_partial = kept_rows(*all.copy_to_partial, partial_wanted, Unwanted::removed);
  Values copy_wanted(all.copies.held());
  for (const auto& block : {copy_to_owned, copy_to_partial}) {
    for (const LocalId copy : block->entries) copy_wanted[copy] = 1;
  }
  const std::vector<Count> copy_numbers = ranks_among(copy_wanted);
  for (const auto& block : {copy_to_owned, copy_to_partial}) {
    for (LocalId& copy : block->entries) copy = narrow<LocalId>(copy_numbers[copy]);
  }

  RoutePlan plan = all;
  plan.owned_to_partial = kept_rows(*all.owned_to_partial, partial_wanted, Unwanted::removed);
  plan.copy_to_owned = copy_to_owned;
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

}  // namespace

GraphPlan plan_graph(Communicator& ranks, ShardTopology topology, Propagation propagation,
                     const std::vector<bool>& is_training_vertex, ExchangeMode mode) {
  EdgeBlocks& edges = topology.edges;
  std::array<Count, 3> counts{edges.size(), edges.owned_to_owned.size(),
                              edges.copy_to_partial.size()};
  ranks.sum(counts);
  const auto [all_edges, interior_edges, relayed_edges] = counts;

  apply_loop_rule(propagation.loops, edges.owned_to_owned, topology.in_degrees);
  const auto shared = [](Csr& block) { return std::make_shared<Csr>(std::move(block)); };
  RoutePlan everywhere{
      .owned_to_owned = shared(edges.owned_to_owned),
      .owned_to_partial = shared(edges.owned_to_partial),
      .copy_to_owned = shared(edges.copy_to_owned),
      .copy_to_partial = shared(edges.copy_to_partial),
      .copies = std::move(topology.copies),
      .partials = std::move(topology.partials),
      .destination_scale = Scales(degree_scales(propagation.scaling, topology.in_degrees)),
      .two_rounds = relayed_edges > 0};
  if (propagation.scaling == Propagation::Scaling::symmetric)
    everywhere.source_scale = everywhere.destination_scale;

  GraphPlan plan{.cut_share = ratio(all_edges - interior_edges, all_edges)};
  plan.to_training =
      restricted(ranks, everywhere, {is_training_vertex.begin(), is_training_vertex.end()});
  if (mode != ExchangeMode::exact) plan.interior_gain = interior_gains(ranks, everywhere);
  plan.everywhere = std::move(everywhere);
  return plan;
}

}  // namespace halognn
