#include "comm/halo/sum_graph.h"

#include "comm/halo/compact_plan.h"
#include "comm/halo/delayed_sum.h"
#include "comm/halo/restricted_plan.h"

namespace halognn {

SumGraph::SumGraph(HaloLink& link, SumPlan plan) : link_(link), plan_(std::move(plan)) {
  if (!plan_.vertices.empty())
    vertices_ = link.device.integers({plan_.vertices.begin(), plan_.vertices.end()});
  if (auto rows = std::exchange(plan_.rows, {})) {
    owned_rows_ = link.device.integers(std::move(rows->owned));
    copy_rows_ = link.device.integers(std::move(rows->copies));
    partial_rows_ = link.device.integers(std::move(rows->partials));
  }
}

void SumGraph::hide(const HiddenLinks& hidden) {
  for (auto& [hiding, room] : hidings_) {
    hiding.hidden = hidden;
    link_.device.submit(hiding);
  }
}

void SumGraph::allow_hiding(const Route& route, const RoutePlan& plan, Way way) {
  const IntegersId copies = way == Way::forward ? copy_rows_ : partial_rows_;
  const IntegersId partials = way == Way::forward ? partial_rows_ : copy_rows_;
  const auto add = [&](AdjacencyId block, const Csr& edges, IntegersId from, IntegersId to) {
    if (!block || edges.size() == 0) return;
    const Floats room = link_.device.floats(std::vector<float>(edges.size()));
    hidings_.push_back({{block, from, to, {}, room}, room});
  };
  add(route.owned_to_owned, *plan.owned_to_owned, owned_rows_, owned_rows_);
  add(route.owned_to_partial, *plan.owned_to_partial, owned_rows_, partials);
  add(route.copy_to_owned, *plan.copy_to_owned, copies, owned_rows_);
  add(route.copy_to_partial, *plan.copy_to_partial, copies, partials);
}

void SumGraph::plan_reach(const Reach& reach, const VertexDemand& demand) {
  if (plans_.contains({reach, Way::forward})) return;
  RoutePlan plan = plan_.everywhere;
  if (reach.wanted != Vertices{}) {
    plan = restricted(link_.ranks, plan,
                      plan_.vertices.empty() ? demand.flags(reach.wanted)
                                             : demand.flags(reach.wanted, plan_.vertices));
  }
  if (reach.destinations != Vertices{})
    plan = compacted(plan, demand.list(reach.sources), demand.list(reach.destinations));
  plans_[{reach, Way::forward}] = std::move(plan);
}

Aggregator SumGraph::aggregator(const AggregatorUse& use, const ExchangeOptions& options,
                                std::uint64_t rounding_key) {
  Aggregator made{link_.device, {options.wire, rounding_key}};
  const Reach& reach = use.reach;
  if (use.needs_backward) trained_entries_ += plan_for(reach, Way::forward).edges() * use.width;
  if (options.mode == ExchangeMode::distgnn) {
    if (!clone_routes_)
      clone_routes_ = std::make_shared<CloneRoutes>(link_.device, plan_.everywhere,
                                                    plan_.clones.value(), options.delay);
    auto sum = std::make_unique<CloneSum>(link_, clone_routes_, use.width);
    made.of_clones = sum.get();
    made.stale = std::move(sum);
    return made;
  }
  const bool delayed = options.delays(use.last_layer);
  const bool sends = options.mode != ExchangeMode::none;
  const auto path = [&](Way way) -> Aggregator::Path {
    return {sends ? exchange(reach, way, use.width) : nullptr,
            delayed || !sends ? approximate_interior(reach, way, Interior::local) : Adjacency()};
  };
  if (delayed) {
    Route correction = route(reach, Way::forward);
    correction.owned_to_owned = approximate_interior(reach, Way::forward, Interior::correction);
    made.stale = std::make_unique<DelayedSum>(
        link_,
        DelayedSum::Setup{approximate_interior(reach, Way::forward, Interior::local), correction,
                          plan_.everywhere.owned(), use.width, options.delay, plan_.vertices});
  } else {
    made.forward = path(Way::forward);
  }
  if (use.needs_backward) made.backward = path(Way::backward);
  return made;
}

const RoutePlan& SumGraph::plan_for(const Reach& reach, Way way) {
  if (!plans_.contains({reach, way}))
    plans_[{reach, way}] =
        transposed(plans_.at({reach, Way::forward}), link_.device.shares_edges());
  return plans_[{reach, way}];
}

const Route& SumGraph::route(const Reach& reach, Way way) {
  if (!routes_.contains({reach, way})) {
    routes_[{reach, way}] = make_route(link_.device, plan_for(reach, way));
    if (owned_rows_.id()) allow_hiding(routes_[{reach, way}], plan_for(reach, way), way);
  }
  return routes_[{reach, way}];
}

const Adjacency& SumGraph::approximate_interior(const Reach& reach, Way way, Interior interior) {
  Adjacency& known = interiors_[{reach, way, interior}];
  if (known.id()) return known;
  ScaledEdges edges = plan_for(reach, way).interior();
  Scales& gained = way == Way::forward ? edges.destination_scale : edges.source_scale;
  std::vector<float> factors = plan_.interior_gain;
  for (Count row = 0; row < std::ssize(factors); ++row) {
    factors[row] = gained[row] * (interior == Interior::local ? factors[row] : 1 - factors[row]);
  }
  gained = Scales(std::move(factors));
  return known = link_.device.adjacency(std::move(edges));
}

std::shared_ptr<Exchange> SumGraph::exchange(const Reach& reach, Way way, Count width) {
  std::weak_ptr<Exchange>& known = exchanges_[{reach, way, width}];
  std::shared_ptr<Exchange> shared = known.lock();
  if (!shared)
    known = shared = std::make_shared<Exchange>(link_, route(reach, way), width,
                                                HaloBuffers(link_, HaloBuffers::Use::pooled));
  return shared;
}

}  // namespace halognn
