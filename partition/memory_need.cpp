#include "partition/memory_need.h"

#include <fmt/format.h>

#include "base/memory/budget.h"
#include "partition/coarsening.h"
#include "partition/cover.h"

namespace halognn {

void require_partition_memory(const DatasetFile& dataset, const PartitionOptions& options,
                              const Capacities& capacities) {
  const DatasetSummary& summary = dataset.summary();
  const Count nodes = summary.nodes;
  const Count edges = summary.edges;
  const Count both_ways = summary.profile && summary.profile->one_way == 0 ? edges : 2 * edges;
  Count choosing = 0;
  if (options.method == "libra") {
    choosing = 10 * edges + 8 * nodes * divide_up(options.parts, 64);
  } else if (options.parts > 1 && options.owners.empty()) {
    choosing = coarsens(options, nodes, edges)
                   ? (both_ways > edges ? 4 * both_ways : 0) +
                         metis_bytes_per_link * std::min(both_ways / 4, most_coarse_links)
                   : metis_bytes_per_link * both_ways;
  }
  const Count data_width =
      (summary.weighted ? 1 : 0) + (summary.stores_edge_types() ? 1 : 0) + summary.edge_features;
  const auto largest_part =
      static_cast<double>(std::ranges::max(capacities.limits(edges, edge_imbalance_limit)));
  // Each part has a page open for each array that is dealt to it.
  const Count pages = (dataset.features().non_zeros ? 3 : 1) + std::min<Count>(data_width, 3);
  const Count dealing = std::min(options.parts * pages * ScratchFile::slot_bytes,
                                 8 * (nodes * summary.features + edges * data_width));
  // All the pairs are held, and one part's twice more as they are written.
  const Count pair_bytes = summary.pairs * (32 + 4 * summary.pair_features());
  const Count written_pairs = 2 * pair_bytes / options.parts;
  const double writing =
      static_cast<double>(pair_bytes + written_pairs + 2 * edges + dataset.node_data_bytes() +
                          dealing) +
      largest_part * static_cast<double>(data_width == 0 ? 4 : 12 + 8 * data_width);
  MemoryBudget::require(static_cast<double>(4 * edges + 64 * nodes) +
                            std::max(static_cast<double>(choosing), writing),
                        fmt::format("partitioning {} nodes and {} edges", nodes, edges),
                        static_cast<double>(choosing) > writing &&
                                (options.method == "libra" || !coarsens(options, nodes, edges))
                            ? "use --method cover --coarsen always"
                            : "use a larger machine");
}

}  // namespace halognn
