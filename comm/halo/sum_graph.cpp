#include "comm/halo/sum_graph.h"

namespace halognn {

SumGraph::SumGraph(HaloLink& link, SumPlan plan) : link_(link), plan_(std::move(plan)) {
  if (!plan_.vertices.empty())
    vertices_ = link.device.integers({plan_.vertices.begin(), plan_.vertices.end()});
}

Aggregator SumGraph::aggregator(const AggregatorUse& use, const ExchangeOptions& options,
                                std::uint64_t rounding_key) {
  Aggregator made{link_.device,
                  {options.wire, rounding_key},
                  exchange(Reach::everywhere, Way::forward, use.width)};
  if (!use.trains) return made;
  const Reach reach = use.training_rows_only ? Reach::training : Reach::everywhere;
  const bool delayed = options.delays(use.last_layer);
  const bool sends = options.mode != ExchangeMode::none;
  const auto path = [&](Way way) -> Aggregator::Path {
    return {sends ? exchange(reach, way, use.width) : nullptr,
            delayed || !sends ? approximate_interior(reach, way, Interior::local) : Adjacency()};
  };
  if (delayed) {
    Route correction = route(reach, Way::forward);
    correction.owned_to_owned = approximate_interior(reach, Way::forward, Interior::correction);
    made.delayed = std::make_unique<DelayedSum>(
        link_,
        DelayedSum::Setup{approximate_interior(reach, Way::forward, Interior::local), correction,
                          plan_.everywhere.owned(), use.width, options.delay, plan_.vertices});
  } else {
    made.forward = path(Way::forward);
  }
  if (use.needs_backward) made.backward = path(Way::backward);
  return made;
}

const RoutePlan& SumGraph::plan_for(Reach reach, Way way) {
  const RoutePlan& forward = reach == Reach::training ? plan_.to_training : plan_.everywhere;
  if (way == Way::forward) return forward;
  if (!backward_plans_.contains(reach)) backward_plans_[reach] = transposed(forward);
  return backward_plans_[reach];
}

const Route& SumGraph::route(Reach reach, Way way) {
  if (!routes_.contains({reach, way})) {
    routes_[{reach, way}] = make_route(link_.device, plan_for(reach, way));
  }
  return routes_[{reach, way}];
}

const Adjacency& SumGraph::approximate_interior(Reach reach, Way way, Interior interior) {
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

std::shared_ptr<Exchange> SumGraph::exchange(Reach reach, Way way, Count width) {
  std::weak_ptr<Exchange>& known = exchanges_[{reach, way, width}];
  std::shared_ptr<Exchange> shared = known.lock();
  if (!shared)
    known = shared = std::make_shared<Exchange>(link_, route(reach, way), width,
                                                HaloBuffers(link_.device, &link_.pool));
  return shared;
}

}  // namespace halognn
