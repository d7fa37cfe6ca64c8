// The ways to choose owners and homes.
//
// For `cover`, coarsening.h groups the vertices of a large graph, and owners.h gives the
// graph to METIS. cover.h finds the messages that those owners need, and edge_balance.h evens out
// the edges. refinement.h then moves single vertices, and its owners are covered in turn. `libra`
// is in libra.h.
//
// No result depends on the ranks, since every step that changes something has one form: the ranks
// propose changes for the rows that they hold, and then each applies all of them in one order.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "partition/assignment.h"
#include "partition/spread_graph.h"

namespace halognn {

// Whether METIS sees groups of vertices in place of the graph.
enum class Coarsen { when_large, always, never };
inline constexpr std::array coarsen_names{"auto", "always", "never"};

struct PartitionOptions {
  Count parts = 1;
  std::string method = "cover";
  std::uint64_t seed = 0;
  std::vector<double> capacities;  // Relative sizes; empty for equal parts.
  std::vector<PartId> owners;      // For cover, in place of those of METIS. They stay as given.
  Coarsen coarsen = Coarsen::when_large;
  std::optional<Count> memory_bytes;  // Of each rank. The result does not depend on it.
};

const std::vector<std::string>& partition_methods();

bool coarsens(const PartitionOptions& options, Count nodes, Count edges);

// Collective, but libra takes one rank only. The result depends on the graph and the options alone,
// and not on the ranks, among which the graph's rows may move.
Assignment assign(SpreadGraph& graph, const PartitionOptions& options);

}  // namespace halognn
