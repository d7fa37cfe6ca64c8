// The graph as a model's steps see it: a rank's shard as part of the whole.
#pragma once

#include "comm/edges/edge_graph.h"
#include "comm/halo/sum_graph.h"

namespace halognn {

// It must outlive what it hands out. Making it, or any of that, sends no message.
class DistributedGraph {
 public:
  DistributedGraph(Device& device, Communicator& ranks) : link_{device, ranks} {}
  DistributedGraph(const DistributedGraph&) = delete;
  DistributedGraph& operator=(const DistributedGraph&) = delete;

  // The part of these needs that no plan has met yet.
  [[nodiscard]] GraphNeeds lacking(GraphNeeds needs) const;
  void add(GraphPlan plan, bool trains);

  // Collective. How many of a goal's first `most` sets are worth rows of their own, in a model that
  // is `width` columns wide.
  Count compact_sets(Goal goal, Count most, Count width);
  [[nodiscard]] VertexDemand& demand() { return demand_; }
  [[nodiscard]] const VertexDemand& demand() const { return demand_; }
  // Collective.
  void plan_reach(const SumRule& rule, const Reach& reach) {
    sums_.at(rule).plan_reach(reach, demand_);
  }

  // These serve what the plans were made for. `rounding_key` seeds the wire's rounding.
  Aggregator aggregator(const SumRule& rule, const AggregatorUse& use,
                        const ExchangeOptions& options, std::uint64_t rounding_key) {
    return sums_.at(rule).aggregator(use, options, rounding_key);
  }
  [[nodiscard]] SummedRows rows_of(const SumRule& rule) const { return sums_.at(rule).rows(); }
  EdgeGraph& edges(SumRule::Loops loops) { return walks_.at(loops); }
  // These two are for the edges as they were given.
  [[nodiscard]] const Matrix& edge_features() const { return edge_features_; }
  [[nodiscard]] FloatsId edge_weights() const { return edge_weights_; }

  // The vertices of each type of node.
  void add_node_type(const std::vector<LocalId>& vertices) {
    node_types_.emplace_back(std::ssize(vertices),
                             device().integers({vertices.begin(), vertices.end()}));
  }
  [[nodiscard]] SummedRows rows_of_type(Count type) const {
    return {node_types_[type].first, node_types_[type].second};
  }

  // The sums leave these links out from now on. They must have been planned for that.
  void hide(const HiddenLinks& hidden);
  [[nodiscard]] const HiddenLinks& hidden() const { return hidden_; }

  // Collective. Replaces a buffer of sums over this rank's vertices by means over all vertices.
  void average(FloatsId sums, Count size);

  [[nodiscard]] HaloLink& link() { return link_; }
  [[nodiscard]] const HaloLink& link() const { return link_; }
  [[nodiscard]] Device& device() const { return link_.device; }
  [[nodiscard]] Communicator& ranks() const { return link_.ranks; }
  [[nodiscard]] Count bytes_sent() const { return link_.bytes_sent; }
  // A measure of the work of a training pass over the edges that are held here.
  [[nodiscard]] Count summed_entries() const;
  [[nodiscard]] double cut_share() const { return cut_share_; }

 private:
  HaloLink link_;
  VertexDemand demand_;
  Count nodes_ = 0;
  double cut_share_ = 0;
  std::map<SumRule, SumGraph> sums_;
  std::map<SumRule::Loops, EdgeGraph> walks_;
  std::vector<std::pair<Count, Integers>> node_types_;
  HiddenLinks hidden_;
  Matrix edge_features_;
  Floats edge_weights_;
};

}  // namespace halognn
