#include "comm/halo/graph_plan.h"

#include <array>

#include "comm/halo/compact_plan.h"

namespace halognn {
namespace {

using Values = std::vector<double>;  // There is one for each vertex. As a flag, zero means no.

// Gives each replica held here its owner's value.
template <class Value>
std::vector<Value> from_owners(Communicator& ranks, const Replicas& replicas,
                               const std::vector<Value>& owned) {
  return ranks.swap_rows(picked(std::span(owned), replicas.lent.entries), replicas.lent.offsets,
                         replicas.held_offsets);
}

// Returns a value for each entry of `replicas.lent`.
Values to_owners(Communicator& ranks, const Replicas& replicas, Values held) {
  return ranks.swap_rows(std::move(held), replicas.held_offsets, replicas.lent.offsets);
}

Values row_sums(const WeightedCsr& block, const Values& sources) {
  Values sums(block.rows());
#pragma omp parallel for schedule(dynamic, 1024)
  for (Count row = 0; row < block.rows(); ++row) {
    for (Count edge = block.offsets[row]; edge < block.offsets[row + 1]; ++edge)
      sums[row] += block.weight(edge) * sources[block.entries[edge]];
  }
  return sums;
}

Values plus(Values left, const Values& right) {
  std::ranges::transform(left, right, left.begin(), std::plus());
  return left;
}

// For each owned vertex, the sum of weight * value over its edges from other owners.
Values remote_sums(Communicator& ranks, const RoutePlan& plan, const Values& owned) {
  const Values copies = from_owners(ranks, plan.copies, owned);
  const Values received = to_owners(
      ranks, plan.partials,
      plus(row_sums(*plan.owned_to_partial, owned), row_sums(*plan.copy_to_partial, copies)));
  Values sums = row_sums(*plan.copy_to_owned, copies);
  for (std::size_t at = 0; at < received.size(); ++at)
    sums[plan.partials.lent.entries[at]] += received[at];
  return sums;
}

Values in_degrees(Communicator& ranks, const RoutePlan& plan) {
  const Values ones(plan.owned(), 1);
  return plus(row_sums(*plan.owned_to_owned, ones), remote_sums(ranks, plan, ones));
}

std::vector<float> interior_gains(Communicator& ranks, const RoutePlan& plan) {
  Values scales(plan.source_scale.span().begin(), plan.source_scale.span().end());
  scales.resize(plan.owned(), 1);
  const Values remote = remote_sums(ranks, plan, scales);
  const Values interior = row_sums(*plan.owned_to_owned, scales);
  std::vector<float> gains(plan.owned(), 1);
  for (Count row = 0; row < plan.owned(); ++row) {
    if (interior[row] > 0) gains[row] = static_cast<float>(1 + remote[row] / interior[row]);
  }
  return gains;
}

// Counts the wanted places before each place, which gives the new number of one that stays.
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

std::shared_ptr<WeightedCsr> kept_rows(const WeightedCsr& block, const Values& wanted,
                                       Unwanted unwanted) {
  auto kept = std::make_shared<WeightedCsr>();
  for (Count row = 0; row < block.rows(); ++row) {
    if (wanted[row] != 0) kept->append(block, block.offsets[row], block.offsets[row + 1]);
    if (wanted[row] != 0 || unwanted == Unwanted::emptied) kept->end_row();
  }
  return kept;
}

RoutePlan restricted(Communicator& ranks, const RoutePlan& all, const Values& wanted) {
  Values partial_wanted = from_owners(ranks, all.partials, wanted);
  for (Count row = 0; row < all.partials.held(); ++row) {
    if (all.owned_to_partial->degree(row) + all.copy_to_partial->degree(row) == 0)
      partial_wanted[row] = 0;
  }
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

EdgeBlocks edges_of_type(const EdgeBlocks& all, std::span<const std::int32_t> types,
                         std::int32_t type) {
  EdgeBlocks kept;
  for (std::size_t index = 0; index < all.all().size(); ++index) {
    const WeightedCsr& block = *all.all()[index];
    for (Count row = 0; row < block.rows(); ++row) {
      for (Count edge = block.offsets[row]; edge < block.offsets[row + 1]; ++edge) {
        if (types[edge] == type) kept.all()[index]->append(block, edge, edge + 1);
      }
      kept.all()[index]->end_row();
    }
    types = types.subspan(block.size());
  }
  return kept;
}

class Planner {
 public:
  Planner(Communicator& ranks, ShardTopology topology, bool two_rounds, Count routes)
      : ranks_(ranks),
        topology_(std::move(topology)),
        two_rounds_(two_rounds),
        routes_left_(routes) {}

  SumPlan sums(const SumRule& rule, const Values& training, const RouteUse& use) {
    SumPlan plan{route(rule)};
    // One type's edges need few of the replicas and vertices.
    if (rule.edge_type != SumRule::every_type) {
      plan.everywhere = restricted(ranks_, plan.everywhere, Values(training.size(), 1));
      plan.vertices = vertices_to_keep(plan.everywhere);
    }
    const bool compact = !plan.vertices.empty();
    if (compact) plan.everywhere = compacted(plan.everywhere, plan.vertices);
    if (!use.trains) return plan;
    plan.to_training = restricted(ranks_, plan.everywhere,
                                  compact ? picked(std::span(training), plan.vertices) : training);
    if (use.approximates) plan.interior_gain = interior_gains(ranks_, plan.everywhere);
    return plan;
  }

  WalkPlan walks(SumRule::Loops loops) {
    const std::vector<GlobalId>& rows = topology_.dataset_rows;
    return {route({loops, SumRule::Scaling::mean}), rows,
            from_owners(ranks_, topology_.copies, rows),
            from_owners(ranks_, topology_.partials, rows)};
  }

 private:
  EdgeBlocks edges_for(std::int32_t type) {
    const bool last = --routes_left_ == 0;
    if (type != SumRule::every_type)
      return edges_of_type(topology_.edges, topology_.edge_data.types, type);
    if (last) return std::move(topology_.edges);
    return topology_.edges;
  }

  RoutePlan route(const SumRule& rule) {
    EdgeBlocks edges = edges_for(rule.edge_type);
    for (WeightedCsr* block : edges.all()) {
      if (!rule.weighted) block->weights = std::vector<float>();
    }
    apply_loop_rule(rule.loops, edges.owned_to_owned);
    const auto shared = [](WeightedCsr& block) {
      return std::make_shared<WeightedCsr>(std::move(block));
    };
    RoutePlan plan{.owned_to_owned = shared(edges.owned_to_owned),
                   .owned_to_partial = shared(edges.owned_to_partial),
                   .copy_to_owned = shared(edges.copy_to_owned),
                   .copy_to_partial = shared(edges.copy_to_partial),
                   .copies = topology_.copies,
                   .partials = topology_.partials,
                   .two_rounds = two_rounds_};
    if (rule.scaling == SumRule::Scaling::none) return plan;
    plan.destination_scale = Scales(degree_scales(rule.scaling, in_degrees(ranks_, plan)));
    if (rule.scaling == SumRule::Scaling::symmetric) plan.source_scale = plan.destination_scale;
    return plan;
  }

  Communicator& ranks_;
  ShardTopology topology_;
  bool two_rounds_;
  Count routes_left_;  // The last route takes the edges themselves, and not a copy.
};

}  // namespace

GraphPlan plan_graph(Communicator& ranks, ShardTopology topology, const GraphNeeds& needs,
                     const std::vector<bool>& is_training_vertex, const RouteUse& use) {
  EdgeBlocks& edges = topology.edges;
  std::array<Count, 4> counts{topology.owned(), edges.size(), edges.owned_to_owned.size(),
                              edges.copy_to_partial.size()};
  ranks.sum(counts);
  const auto [nodes, all_edges, interior_edges, relayed_edges] = counts;
  GraphPlan plan{.nodes = nodes, .cut_share = ratio(all_edges - interior_edges, all_edges)};
  if (needs.edge_features) plan.edge_features = std::move(topology.edge_data.features);
  if (needs.edge_weights) {
    std::vector<float>& weights = plan.edge_weights.emplace();
    for (const WeightedCsr* block : edges.all())
      weights.insert(weights.end(), block->weights.begin(), block->weights.end());
  }

  Planner planner(ranks, std::move(topology), relayed_edges > 0,
                  std::ssize(needs.sums) + std::ssize(needs.walks));
  const Values training(is_training_vertex.begin(), is_training_vertex.end());
  for (const SumRule& rule : needs.sums) plan.sums[rule] = planner.sums(rule, training, use);
  for (const SumRule::Loops loops : needs.walks) plan.walks[loops] = planner.walks(loops);
  return plan;
}

}  // namespace halognn
