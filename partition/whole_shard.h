// A dataset as the one shard of a one-part partition, made in memory.
#pragma once

#include "graph/dataset_file.h"
#include "graph/shard.h"

namespace halognn {

// Finding the local order takes longer than it saves in a single pass.
enum class VertexOrder { local, as_given };

// Stored checkpoints have this fingerprint, so it must stay as it is.
std::uint64_t one_part_fingerprint(const DatasetSummary& dataset);

// It never holds the features twice, and holds the edges twice only before the features come.
Shard whole_shard(const DatasetFile& dataset, VertexOrder order = VertexOrder::local);

}  // namespace halognn
