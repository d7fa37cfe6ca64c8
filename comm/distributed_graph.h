// A rank's shard as part of the whole graph. It hands out aggregators, which share its routes.
#pragma once

#include <map>
#include <memory>

#include "comm/aggregator.h"
#include "comm/exact_exchange.h"
#include "comm/propagation.h"

namespace halognn {

// It must outlive its aggregators. Making it, or one of them, sends no message.
class DistributedGraph final : public AggregatorSource {
 public:
  DistributedGraph(Device& device, Communicator& ranks, ShardTopology topology,
                   Propagation propagation, std::vector<bool> is_training_vertex);

  std::unique_ptr<Aggregator> aggregator(const AggregatorUse& use) override;

  // What this rank has sent in training passes.
  [[nodiscard]] Count halo_bytes() const { return halo_bytes_; }

 private:
  class ExactAggregator;

  const Route& backward_route(bool last_layer);
  std::shared_ptr<ExactExchange> exchange(const Route& layout, Count width, bool backward);

  Device& device_;
  Communicator& ranks_;
  std::vector<bool> is_training_vertex_;
  RoutePlan plan_;
  Route forward_;
  Route forward_to_training_;
  std::map<bool, Route> backward_routes_;
  std::map<std::pair<Count, bool>, std::weak_ptr<ExactExchange>> exchanges_;
  Count halo_bytes_ = 0;
};

}  // namespace halognn
