// The graph as layers see it: a rank's shard as part of the whole.
#pragma once

#include "comm/edges/edge_graph.h"
#include "comm/halo/sum_graph.h"

namespace halognn {

// It must outlive what it hands out. Making it, or any of that, sends no message.
class DistributedGraph {
 public:
  // `rounding_key` seeds the wire's rounding.
  DistributedGraph(Device& device, Communicator& ranks, GraphPlan plan, ExchangeOptions options,
                   std::uint64_t rounding_key, bool trains);
  DistributedGraph(const DistributedGraph&) = delete;
  DistributedGraph& operator=(const DistributedGraph&) = delete;

  // These serve what the plan's needs asked for.
  std::unique_ptr<Aggregator> aggregator(const SumRule& rule, const AggregatorUse& use);
  [[nodiscard]] SummedRows rows_of(const SumRule& rule) const { return sums_.at(rule).rows(); }
  EdgeGraph& edges(SumRule::Loops loops) { return walks_.at(loops); }
  // For the edges as they were given. One of the two is null.
  [[nodiscard]] MatrixId edge_features() const { return edge_features_; }
  [[nodiscard]] FloatsId edge_weights() const { return edge_weights_; }

  // Collective. Replaces a buffer of sums over this rank's vertices by means over all vertices.
  void average(FloatsId sums, Count size);

  [[nodiscard]] Count nodes() const { return nodes_; }
  [[nodiscard]] const HaloLink& link() const { return link_; }
  [[nodiscard]] double cut_share() const { return cut_share_; }

 private:
  HaloLink link_;
  Count nodes_;
  double cut_share_;
  std::uint64_t rounding_key_;
  Count aggregators_made_ = 0;
  std::map<SumRule, SumGraph> sums_;
  std::map<SumRule::Loops, EdgeGraph> walks_;
  Matrix edge_features_;
  Floats edge_weights_;
};

}  // namespace halognn
