#include "comm/halo/graph_plan.h"

#include <array>

#include "comm/halo/peer_values.h"
#include "comm/halo/typed_edges.h"

namespace halognn {
namespace {

using Values = VertexValues;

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
  const WeightedCsr& interior = *plan.owned_to_owned;
  Values degrees = remote_sums(ranks, plan, ones);
  if (!interior.weights.empty()) return plus(row_sums(interior, ones), degrees);
  for (Count row = 0; row < plan.owned(); ++row)
    degrees[row] += static_cast<double>(interior.degree(row));
  return degrees;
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

class Planner {
 public:
  Planner(Communicator& ranks, ShardTopology topology, bool two_rounds, Count routes)
      : ranks_(ranks),
        topology_(std::move(topology)),
        two_rounds_(two_rounds),
        routes_left_(routes) {}

  SumPlan sums(const SumRule& rule, const RouteUse& use) {
    TypedEdges edges = edges_for(rule.edge_type);
    SumPlan plan{.vertices = std::move(edges.vertices)};
    plan.everywhere = route(rule, edges);
    if (topology_.leaves) {
      plan.clones = plan_clones(ranks_, rule, *topology_.leaves, topology_.dataset_rows,
                                in_degrees(ranks_, plan.everywhere), plan.everywhere);
      return plan;
    }
    if (use.approximates) plan.interior_gain = interior_gains(ranks_, plan.everywhere);
    if (use.hides_links) plan.rows = rows_held_by(plan.everywhere, plan.vertices);
    return plan;
  }

  WalkPlan walks(SumRule::Loops loops) {
    TypedEdges edges = edges_for(SumRule::every_type);
    RoutePlan plan = route({loops, SumRule::Scaling::mean}, edges);
    HeldRows rows = rows_held_by(plan, {});
    return {std::move(plan), std::move(rows)};
  }

 private:
  HeldRows rows_held_by(const RoutePlan& plan, const std::vector<LocalId>& vertices) {
    const std::vector<GlobalId>& all = topology_.dataset_rows;
    const std::vector<GlobalId> rows = vertices.empty() ? all : picked(std::span(all), vertices);
    return {rows, from_owners(ranks_, plan.copies, rows), from_owners(ranks_, plan.partials, rows)};
  }

  TypedEdges edges_for(std::int32_t type) {
    const bool last = --routes_left_ == 0;
    if (type == SumRule::every_type)
      return {last ? std::move(topology_.edges) : EdgeBlocks(topology_.edges), topology_.copies,
              topology_.partials};
    if (!by_type_) by_type_.emplace(topology_);
    return by_type_->of(ranks_, type);
  }

  // It takes the edges and the replicas.
  RoutePlan route(const SumRule& rule, TypedEdges& own) {
    EdgeBlocks& edges = own.edges;
    const Count vertices = edges.owned_to_owned.rows();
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
                   .copies = std::move(own.copies),
                   .partials = std::move(own.partials),
                   .two_rounds = two_rounds_,
                   .sources = vertices};
    if (rule.scaling == SumRule::Scaling::none) return plan;
    plan.destination_scale = Scales(degree_scales(rule.scaling, in_degrees(ranks_, plan)));
    if (rule.scaling == SumRule::Scaling::symmetric) plan.source_scale = plan.destination_scale;
    return plan;
  }

  Communicator& ranks_;
  ShardTopology topology_;
  std::optional<EdgesByType> by_type_;
  bool two_rounds_;
  Count routes_left_;  // The last route takes the edges themselves, and not a copy.
};

}  // namespace

GraphPlan plan_graph(Communicator& ranks, ShardTopology topology, const GraphNeeds& needs,
                     const RouteUse& use) {
  EdgeBlocks& edges = topology.edges;
  std::array<Count, 4> counts{topology.owned(), edges.size(), edges.owned_to_owned.size(),
                              edges.copy_to_partial.size()};
  ranks.sum(counts);
  const auto [nodes, all_edges, interior_edges, relayed_edges] = counts;
  GraphPlan plan{.nodes = nodes, .cut_share = ratio(all_edges - interior_edges, all_edges)};
  // The edges of clones all seem to be interior.
  if (topology.leaves) plan.cut_share = 1;
  if (needs.edge_features) plan.edge_features = std::move(topology.edge_data.features);
  if (needs.edge_weights) {
    std::vector<float>& weights = plan.edge_weights.emplace();
    for (const WeightedCsr* block : edges.all())
      weights.insert(weights.end(), block->weights.begin(), block->weights.end());
  }

  Planner planner(ranks, std::move(topology), relayed_edges > 0,
                  std::ssize(needs.sums) + std::ssize(needs.walks));
  for (const SumRule& rule : needs.sums) plan.sums[rule] = planner.sums(rule, use);
  for (const SumRule::Loops loops : needs.walks) plan.walks[loops] = planner.walks(loops);
  return plan;
}

}  // namespace halognn
