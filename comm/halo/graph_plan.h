// What the ranks work out together, on the host, before anything goes to a device.
#pragma once

#include <map>
#include <optional>

#include "comm/halo/clone_sum.h"

namespace halognn {

// The dataset's row of each vertex that a route holds here.
struct HeldRows {
  std::vector<GlobalId> owned;
  std::vector<GlobalId> copies;
  std::vector<GlobalId> partials;
};

struct SumPlan {
  RoutePlan everywhere;
  // By how much each row of the interior block must grow to have the sum of its whole row.
  // Empty for exact exchange, which has no use for it.
  std::vector<float> interior_gain;
  // These routes number the listed vertices from 0. An empty list means all owned vertices.
  std::vector<LocalId> vertices;
  std::optional<HeldRows> rows;  // Only a graph that hides links needs them.
  std::optional<ClonePlan> clones;
};

struct WalkPlan {
  RoutePlan route;  // Its destinations' scales are those of a mean.
  HeldRows rows;
};

struct GraphPlan {
  std::map<SumRule, SumPlan> sums;
  std::map<SumRule::Loops, WalkPlan> walks;
  // These two list the edges block after block.
  std::optional<std::vector<float>> edge_weights;
  std::optional<DenseMatrix> edge_features;
  Count nodes = 0;
  double cut_share = 0;  // Of all edges, those whose ends have different owners.
};

struct RouteUse {
  bool trains = true;
  bool approximates = false;  // Some run's exchange is not exact.
  bool hides_links = false;
};

// Collective.
GraphPlan plan_graph(Communicator& ranks, ShardTopology topology, const GraphNeeds& needs,
                     const RouteUse& use);

}  // namespace halognn
