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

  // `rounding_key` seeds the wire's rounding.
  Aggregator aggregator(const AggregatorUse& use, const ExchangeOptions& options,
                        std::uint64_t rounding_key);

 private:
  enum class Reach { everywhere, training };

  // The interior block of L, or of A - L.
  enum class Interior { local, correction };

  const RoutePlan& plan_for(Reach reach, Way way);
  const Route& route(Reach reach, Way way);
  const Adjacency& approximate_interior(Reach reach, Way way, Interior interior);
  std::shared_ptr<Exchange> exchange(Reach reach, Way way, Count width);

  HaloLink& link_;
  SumPlan plan_;
  Integers vertices_;
  std::map<Reach, RoutePlan> backward_plans_;
  std::map<std::pair<Reach, Way>, Route> routes_;
  std::map<std::tuple<Reach, Way, Interior>, Adjacency> interiors_;
  std::map<std::tuple<Reach, Way, Count>, std::weak_ptr<Exchange>> exchanges_;
};

}  // namespace halognn
