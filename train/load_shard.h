// Gives each rank its shard, from a folder of shards or from a dataset.
#pragma once

#include <filesystem>

#include "base/notify.h"
#include "comm/mpi/communicator.h"
#include "partition/whole_shard.h"

namespace halognn {

// Reads only a header, so that the root can check a job before any long step.
DatasetSummary peek_summary(const std::filesystem::path& source,
                            std::optional<Count> rank_count = {});

// What becomes of shards that are already in the folder. Those that fit are used, unless they are
// to be replaced. `keep` refuses the others, and `reuse` replaces them.
enum class EarlierParts { keep, replace, reuse };

// Collective. With several ranks, a dataset is first partitioned into `parts_folder`, which every
// rank must be able to read. Only the root's value of it counts.
Shard load_shard(Communicator& ranks, const std::filesystem::path& source,
                 const std::filesystem::path& parts_folder, EarlierParts earlier, VertexOrder order,
                 const Notify& notify);

}  // namespace halognn
