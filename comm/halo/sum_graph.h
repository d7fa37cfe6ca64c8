// One weighted sum over the whole graph. It hands out aggregators, which share its routes.
#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "comm/halo/aggregator.h"
#include "comm/halo/exchange_options.h"
#include "comm/halo/graph_plan.h"

namespace halognn {

// It must outlive its aggregators. Making it, or one of them, sends no message.
class SumGraph {
 public:
  SumGraph(HaloLink& link, SumPlan plan);

  [[nodiscard]] SummedRows rows() const { return {plan_.everywhere.owned(), vertices_}; }

  [[nodiscard]] const RoutePlan& everywhere() const { return plan_.everywhere; }

  // Edges times columns, over the aggregators that have a backward pass.
  [[nodiscard]] Count trained_entries() const { return trained_entries_; }

  // Collective. It must precede any aggregator with that reach.
  void plan_reach(const Reach& reach, const VertexDemand& demand);
  // `rounding_key` seeds the wire's rounding.
  Aggregator aggregator(const AggregatorUse& use, const ExchangeOptions& options,
                        std::uint64_t rounding_key);
  // Every aggregator sums without these links from now on.
  void hide(const HiddenLinks& hidden);

 private:
  // The interior block of L, or of A - L.
  enum class Interior { local, correction };

  const RoutePlan& plan_for(const Reach& reach, Way way);
  const Route& route(const Reach& reach, Way way);
  void allow_hiding(const Route& route, const RoutePlan& plan, Way way);
  const Adjacency& approximate_interior(const Reach& reach, Way way, Interior interior);
  std::shared_ptr<Exchange> exchange(const Reach& reach, Way way, Count width);

  HaloLink& link_;
  SumPlan plan_;
  Count trained_entries_ = 0;
  std::shared_ptr<const CloneRoutes> clone_routes_;
  Integers vertices_;
  Integers owned_rows_;  // These four are for a graph that hides links.
  Integers copy_rows_;
  Integers partial_rows_;
  std::vector<std::pair<op::HideLinks, Floats>> hidings_;
  std::map<std::pair<Reach, Way>, RoutePlan> plans_;
  std::map<std::pair<Reach, Way>, Route> routes_;
  std::map<std::tuple<Reach, Way, Interior>, Adjacency> interiors_;
  std::map<std::tuple<Reach, Way, Count>, std::weak_ptr<Exchange>> exchanges_;
};

}  // namespace halognn
