#include "partition/memory_need.h"

#include <fmt/format.h>

#include "base/memory/budget.h"
#include "comm/mpi/host_share.h"
#include "partition/coarsening.h"
#include "partition/edge_balance.h"

namespace halognn {
namespace {

// Every rank has arrays over all the nodes, however many ranks share the edges.
constexpr Count bytes_a_node = 80;

// The bytes of a rank's edges, with those that are on their way from other ranks.
Count held_bytes(Count edges, Count holders) {
  return holders == 1 ? 4 * edges : 8 * edges / holders;
}

// While the owners are chosen. A directed graph is then held beside a copy that has both
// directions. METIS and the threads that cover the cuts are only estimated.
Count choosing_bytes(const Communicator& ranks, const DatasetSummary& summary,
                     const PartitionOptions& options) {
  const Count nodes = summary.nodes;
  const Count edges = summary.edges;
  if (options.method == "libra") return 14 * edges + 8 * nodes * divide_up(options.parts, 64);
  if (options.parts == 1 || !options.owners.empty()) return 0;
  const bool is_symmetric = summary.profile && summary.profile->one_way == 0;
  const Count both_ways = is_symmetric ? edges : 2 * edges;
  const Count links =
      coarsens(options, nodes, edges) ? std::min(both_ways / 4, most_coarse_links) : both_ways;
  return held_bytes(is_symmetric ? edges : 3 * edges, ranks.size()) +
         std::max(ranks.is_root() ? metis_bytes_per_link * links : 0, 2 * both_ways / ranks.size());
}

// While the edges go to their homes, or later while the largest shard is built.
double writing_bytes(const Communicator& ranks, const DatasetFile& dataset,
                     const Capacities& capacities) {
  const DatasetSummary& summary = dataset.summary();
  const Count edges = summary.edges;
  const Count width = summary.edge_width();
  const Count parts = std::ssize(own_parts(ranks, capacities.parts()));
  if (parts == 0) return 0;
  const Count holders = std::min(ranks.size(), capacities.parts());
  // Each part has a page open for each array that is dealt to it.
  const Count pages = (dataset.features().non_zeros ? 6 : 4) + std::min<Count>(width, 3) +
                      (summary.pairs > 0 ? 5 : 0);
  const Count open_pages =
      std::min(parts * pages * ScratchFile::slot_bytes,
               8 * (summary.nodes * summary.features + edges * (1 + width)) + 64 * summary.pairs);
  const Count placing = held_bytes(edges, holders) + (width == 0 ? 2 : 4) * edges / holders;
  const auto largest = [&](Count all) {
    return static_cast<double>(std::ranges::max(capacities.limits(all, edge_imbalance_limit)));
  };
  const double building =
      static_cast<double>(dataset.node_data_bytes()) +
      largest(edges) * static_cast<double>(width == 0 ? 8 : 16 + 8 * width) +
      largest(summary.pairs) * static_cast<double>(80 + 4 * summary.pair_features());
  return static_cast<double>(open_pages) + std::max(static_cast<double>(placing), building);
}

}  // namespace

void require_partition_memory(Communicator& ranks, const DatasetFile& dataset,
                              const PartitionOptions& options, const Capacities& capacities) {
  const DatasetSummary& summary = dataset.summary();
  const std::string what =
      fmt::format("partitioning {} nodes and {} edges", summary.nodes, summary.edges);
  double bytes = 0;
  ranks.together([&] {
    const auto choosing = static_cast<double>(choosing_bytes(ranks, summary, options));
    const double writing = writing_bytes(ranks, dataset, capacities);
    const bool is_serial =
        options.method == "libra" || !coarsens(options, summary.nodes, summary.edges);
    bytes = static_cast<double>(bytes_a_node * summary.nodes) + std::max(choosing, writing);
    MemoryBudget::require(bytes, what,
                          choosing > writing && is_serial
                              ? "use --method cover --coarsen always"
                              : "use a larger machine, or several under mpirun");
  });
  if (ranks.size() > 1)
    require_host_memory(ranks, bytes, what, "run fewer ranks on each host, or use more hosts");
}

}  // namespace halognn
