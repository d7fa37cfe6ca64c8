#include "partition/partition.h"

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/pending_output.h"
#include "graph/shard_file.h"
#include "partition/cover.h"
#include "partition/libra.h"
#include "partition/shard_builder.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

void require_only_shards(const fs::path& folder) {
  if (!fs::is_directory(folder)) return;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!is_shard_name(entry.path())) {
      throw InputError("{} holds {}, which is not a shard; move it, or choose another folder",
                       folder.string(), entry.path().filename().string());
    }
  }
}

}  // namespace

const std::vector<std::string>& partition_methods() {
  static const std::vector<std::string> methods{"cover", "libra"};
  return methods;
}

Assignment assign(const Graph& graph, const PartitionOptions& options) {
  const Capacities capacities(options.parts, options.capacities);
  if (!options.owners.empty()) return place_by_cover(graph, capacities, options.owners).assignment;
  if (options.method == "libra") return assign_by_libra(graph, capacities, options.seed);
  if (options.method == "cover") return assign_by_cover(graph, capacities, options.seed);
  throw InputError("there is no partition method {:?}; use cover or libra", options.method);
}

ShardHeader header_for(const DatasetSummary& dataset, const Assignment& assignment,
                       const std::string& method) {
  Fingerprint hash;
  hash.add(std::vector{dataset.fingerprint}).add(assignment.owners).add(assignment.edge_homes);
  return {.dataset = dataset,
          .parts = assignment.parts,
          .method = method,
          .partition_fingerprint = hash.value()};
}

PartitionReport write_partition(const DatasetFile& dataset, const PartitionOptions& options,
                                const fs::path& folder, bool replace, const Notify& notify) {
  const Capacities capacities(options.parts, options.capacities);
  require_only_shards(folder);
  PendingOutput output(folder, PendingOutput::Kind::folder, replace);
  const Graph graph = dataset.read_graph();
  notify(fmt::format("partitioning {} nodes and {} edges into {} part{} with {}", graph.rows(),
                     graph.size(), options.parts, options.parts == 1 ? "" : "s", options.method));
  const Assignment assignment = assign(graph, options);
  const EdgeData edge_data = dataset.read_edge_data();
  ShardBuilder builder(graph, assignment, &edge_data);
  PartitionReport report{
      .method = options.method,
      .replication_factor = assignment.replication_factor.value_or(builder.replication_factor())};

  const NodeData nodes = dataset.read_node_data();
  ShardHeader header = header_for(dataset.summary(), assignment, options.method);
  for (header.part = 0; header.part < options.parts; ++header.part) {
    Shard shard{header, builder.build(narrow<PartId>(header.part))};
    shard.nodes = nodes.select(shard.topology.dataset_rows);
    write_shard(shard_path(output.path(), header.part), shard);
    report.parts.push_back(report_on(shard));
    report.parts.back().capacity = capacities.weight(header.part);
  }
  output.commit();
  return report;
}

Shard whole_shard(const DatasetFile& dataset) {
  Shard shard;
  {  // The whole graph goes before the features come.
    const PartitionOptions options;
    const Graph graph = dataset.read_graph();
    const Assignment assignment = assign(graph, options);
    shard.header = header_for(dataset.summary(), assignment, options.method);
    const EdgeData edge_data = dataset.read_edge_data();
    shard.topology = ShardBuilder(graph, assignment, &edge_data).build(0);
  }
  shard.nodes = dataset.read_node_data().select(shard.topology.dataset_rows);
  return shard;
}

}  // namespace halognn
