// Places cut edges so that the fewest rows cross between owners. The idea is SuperGCN's.
#pragma once

#include "partition/assignment.h"
#include "partition/edge_balance.h"
#include "partition/spread_graph.h"

namespace halognn {

// The messages that some owners need.
struct Cover {
  std::vector<PartId> owners;
  // For each of this rank's parts, whether each row and each column of its cuts is in the least
  // cover.
  std::vector<std::vector<bool>> sent;
  EdgeBalance balance;
  Count rows = 0;  // One aggregation sends no more.
};

// Collective, as is the next. Both move each row to the rank of its owner.
Cover cover_for(SpreadGraph& graph, const Capacities& capacities, std::vector<PartId> owners);

// Every edge goes to the owner of one of its ends, so an aggregation takes one round of messages.
Assignment place_edges_by(Cover cover, SpreadGraph& graph, Count parts);

}  // namespace halognn
