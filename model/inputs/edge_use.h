// Checks that the edges have the weights, types or features that a model reads.
#pragma once

#include <filesystem>

#include "base/notify.h"
#include "graph/shard.h"
#include "model/architecture.h"

namespace halognn {

inline bool ignores_edges(const GraphNeeds& needs) {
  return needs.sums.empty() && needs.walks.empty();
}
bool uses_edge_types(const Architecture& architecture);

// Refuses data that lacks what the model needs, and warns of data that it does not use.
void check_edge_use(const Architecture& architecture, const DatasetSummary& dataset,
                    const std::filesystem::path& source, const Notify& notify);

// Refuses the faults that only a shard's own edges can show.
void require_usable_edges(const Architecture& architecture, const ShardTopology& topology);

// Makes the edges' one feature their weight.
void weigh_by_feature(ShardTopology& topology);
void divide_weights(ShardTopology& topology, float unit);

}  // namespace halognn
