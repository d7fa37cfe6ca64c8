// Partitions a dataset into a folder of shards.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/notify.h"
#include "graph/dataset_file.h"
#include "partition/assignment.h"
#include "partition/report.h"

namespace halognn {

// Whether METIS sees groups of vertices in place of the graph.
enum class Coarsen { when_large, always, never };
inline constexpr std::array coarsen_names{"auto", "always", "never"};

struct PartitionOptions {
  Count parts = 1;
  std::string method = "cover";
  std::uint64_t seed = 0;
  std::vector<double> capacities;  // Relative sizes; empty for equal parts.
  std::vector<PartId> owners;      // For cover, in place of those of METIS.
  Coarsen coarsen = Coarsen::when_large;
  std::optional<Count> memory_bytes;  // The result does not depend on it.
};

const std::vector<std::string>& partition_methods();

bool coarsens(const PartitionOptions& options, Count nodes, Count edges);

// Depends on the graph and the options alone.
Assignment assign(const Graph& graph, const PartitionOptions& options);

// The header of part 0; the other parts differ only in their number.
ShardHeader header_for(const DatasetSummary& dataset, const Assignment& assignment,
                       const std::string& method);

// `replace` lets the result take the place of an earlier folder of shards, and of nothing else.
PartitionReport write_partition(const DatasetFile& dataset, const PartitionOptions& options,
                                const std::filesystem::path& folder, bool replace,
                                const Notify& notify);

}  // namespace halognn
