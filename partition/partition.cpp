#include "partition/partition.h"

#include <unistd.h>

#include "base/error.h"
#include "base/files/pending_output.h"
#include "base/fingerprint.h"
#include "base/machine.h"
#include "base/memory/budget.h"
#include "comm/mpi/host_share.h"
#include "graph/shard_file.h"
#include "partition/dealt_data.h"
#include "partition/dealt_features.h"
#include "partition/memory_need.h"
#include "partition/shard_builder.h"
#include "partition/whole_shard.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

// A user's own files may have names such as part-2024.h5.
bool is_shard(const fs::path& path) try {
  return is_shard_name(path) && read_shard_header(path).parts > 0;
} catch (const InputError&) {
  return false;
}

void require_only_shards(const fs::path& folder) {
  if (!fs::is_directory(folder)) return;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!is_shard(entry.path())) {
      throw InputError(
          "{} holds {}, which is not a shard, or a damaged one; move it, or choose another folder",
          folder.string(), entry.path().filename().string());
    }
  }
}

bool reaches(const fs::path& folder, const fs::path& dataset, std::uint64_t fingerprint) try {
  return access(folder.c_str(), W_OK) == 0 &&
         DatasetFile(dataset).summary().fingerprint == fingerprint;
} catch (const InputError&) {
  return false;
}

// Collective. The root gets every part's, in order.
std::vector<PartReport> gather_reports(Communicator& ranks, std::vector<PartReport> own,
                                       const Capacities& capacities) {
  const auto shares = ranks.gather(std::move(own));
  std::vector<PartReport> all;
  for (Count part = 0; part < capacities.parts() && ranks.is_root(); ++part) {
    all.push_back(shares[rank_of_part(ranks, part)][part / ranks.size()]);
    all.back().capacity = capacities.weight(part);
  }
  return all;
}

// Collective.
PartitionReport write_shards(Communicator& ranks, const DatasetFile& dataset,
                             const PartitionOptions& options, const fs::path& folder,
                             const Notify& notify) {
  const Capacities capacities(options.parts, options.capacities);
  const MemoryBudget budget(options.memory_bytes, folder.parent_path(),
                            tightest_limit(ranks, memory_limits(), 1).ranks);
  require_partition_memory(ranks, dataset, options, capacities);
  SpreadGraph graph = read_spread_graph(ranks, dataset);
  notify(fmt::format("partitioning {} nodes and {} edges into {} part{} with {}{}", graph.rows(),
                     graph.size(), options.parts, options.parts == 1 ? "" : "s", options.method,
                     ranks.size() == 1 ? "" : fmt::format(", on {} ranks", ranks.size())));
  Assignment assignment = assign(graph, options);
  const std::optional<double> published_factor = assignment.replication_factor;
  ShardHeader header = header_for(dataset.summary(), graph, assignment, options.method);
  DealtEdgeData edge_data(dataset, graph, assignment);
  ShardBuilder builder(std::move(graph), std::move(assignment));
  const DealtFeatures features(ranks, dataset, builder.owned());
  DealtPairs pairs(ranks, dataset, builder.owned());
  std::vector<PartReport> reports;
  ranks.together([&] {
    const std::vector<PartId> parts = own_parts(ranks, options.parts);
    if (parts.empty()) return;
    const NodeData nodes = dataset.read_node_data();
    for (const PartId part : parts) {
      header.part = part;
      Shard shard{header, builder.build(part, edge_data.take(part))};
      shard.nodes = nodes.select(shard.topology.dataset_rows);
      shard.pairs = pairs.take(part);
      write_shard(shard_path(folder, part), shard, features.of_part(part));
      flush_to_disk(shard_path(folder, part));
      reports.push_back(report_on(shard));
      reports.back().held = builder.held_by(part);
    }
  });
  PartitionReport report{options.method, gather_reports(ranks, std::move(reports), capacities)};
  Count clones = 0;
  for (const PartReport& part : report.parts) clones += part.owned + part.held;
  report.replication_factor = published_factor.value_or(ratio(clones, dataset.summary().nodes));
  report.peak_rss_bytes = -ranks.least(-peak_resident_bytes());
  return report;
}

}  // namespace

ShardHeader header_for(const DatasetSummary& dataset, const SpreadGraph& graph,
                       const Assignment& assignment, const std::string& method) {
  ShardHeader header{.dataset = dataset, .parts = assignment.parts, .method = method};
  if (assignment.parts == 1) {
    header.partition_fingerprint = one_part_fingerprint(dataset);
    return header;
  }
  // A sum over the rows is the same wherever they are held.
  std::uint64_t homes = 0;
  for (GlobalId vertex = 0; vertex < graph.rows(); ++vertex) {
    const auto row = std::span(assignment.edge_homes)
                         .subspan(graph.held.offsets[vertex], graph.held.degree(vertex));
    if (!row.empty()) homes += derive_key(Fingerprint().add(row).value(), vertex);
  }
  const std::vector<std::uint64_t> shares = graph.ranks.all_gather(homes);
  header.partition_fingerprint =
      Fingerprint()
          .add(std::vector{dataset.fingerprint, std::reduce(shares.begin(), shares.end())})
          .add(assignment.owners)
          .value();
  return header;
}

PartitionReport write_partition(Communicator& ranks, const fs::path& dataset,
                                const PartitionOptions& options, const fs::path& folder,
                                bool replace, const Notify& notify) {
  ranks.set_stage("while the graph was partitioned");
  std::optional<DatasetFile> file;
  std::optional<PendingOutput> output;
  ranks.on_root([&] {
    file.emplace(dataset);
    static_cast<void>(Capacities(options.parts, options.capacities));
    require_only_shards(folder);
    output.emplace(folder, PendingOutput::Kind::folder, replace, Inputs{dataset});
  });
  const fs::path source = ranks.broadcast(file ? fs::absolute(dataset).string() : "");
  const fs::path target = ranks.broadcast(output ? output->path().string() : "");
  const std::uint64_t fingerprint = ranks.all_gather(file ? file->summary().fingerprint : 0)[0];
  const bool is_out_of_reach = ranks.any(!file && !reaches(target, source, fingerprint));
  if (is_out_of_reach)
    notify(
        "some ranks cannot reach the dataset or the output's folder, so rank 0 partitions alone");
  PartitionReport report;
  // Libra is serial by definition.
  if (is_out_of_reach || options.method == "libra") {
    Communicator alone;
    ranks.on_root([&] { report = write_shards(alone, *file, options, target, notify); });
  } else {
    ranks.together([&] {
      if (!file) file.emplace(source);
    });
    report = write_shards(ranks, *file, options, target, notify);
  }
  ranks.on_root([&] { output->commit(); });
  return report;
}

}  // namespace halognn
