// What a partitioner decides: an owner for each vertex and a home for each edge.
#pragma once

#include <optional>
#include <vector>

#include "graph/csr.h"

namespace halognn {

// Each shard has a few numbers for every peer, so their total grows with the square of this.
inline constexpr Count max_parts = 4096;

// An edge whose ends have one owner must be at home there.
struct Assignment {
  Count parts = 1;
  std::vector<PartId> owners;
  std::vector<PartId> edge_homes;  // In the order of Graph::entries.
  // Set by a method whose published figure differs from what the shards come to hold.
  std::optional<double> replication_factor;
};

// How many of `homes` name each part.
inline std::vector<Count> part_loads(const std::vector<PartId>& homes, Count parts) {
  std::vector<Count> loads(parts);
  for (const PartId home : homes) ++loads[home];
  return loads;
}

inline PartId lightest_of_all(const std::vector<Count>& loads) {
  return narrow<PartId>(std::ranges::min_element(loads) - loads.begin());
}

// The most that a part may hold if none is to exceed `imbalance` times the mean.
inline Count part_capacity(Count total, Count parts, double imbalance) {
  return std::max(divide_up(total, parts), static_cast<Count>(imbalance * ratio(total, parts)));
}

}  // namespace halognn
