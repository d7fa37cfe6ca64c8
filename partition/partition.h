// Partitions a dataset into a folder of shards.
#pragma once

#include <filesystem>

#include "base/notify.h"
#include "partition/method.h"
#include "partition/report.h"

namespace halognn {

// Collective. The header of part 0; the other parts differ only in their number.
ShardHeader header_for(const DatasetSummary& dataset, const SpreadGraph& graph,
                       const Assignment& assignment, const std::string& method);

// Collective, with the root's paths. The ranks share the work if all of them reach those, and the
// shards are the same either way. Only the root gets the report.
// `replace` lets the result take the place of an earlier folder of shards, and of nothing else.
PartitionReport write_partition(Communicator& ranks, const std::filesystem::path& dataset,
                                const PartitionOptions& options,
                                const std::filesystem::path& folder, bool replace,
                                const Notify& notify);

}  // namespace halognn
