#include "partition/partition.h"

#include "base/error.h"
#include "base/files/pending_output.h"
#include "base/fingerprint.h"
#include "base/memory/budget.h"
#include "graph/shard_file.h"
#include "partition/cover.h"
#include "partition/dealt_features.h"
#include "partition/dealt_pairs.h"
#include "partition/libra.h"
#include "partition/memory_need.h"
#include "partition/shard_builder.h"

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

// Each part gets the data of the edges at home there, in the graph's order.
std::vector<SpooledEdgeData> deal_edge_data(const DatasetFile& dataset,
                                            const Assignment& assignment) {
  std::vector<SpooledEdgeData> dealt(assignment.parts);
  for (SpooledEdgeData& data : dealt) data.feature_columns = dataset.summary().edge_features;
  auto home = assignment.edge_homes.begin();
  dataset.edge_data()([&](const EdgeData& block) {
    const Count edges = block.edges();
    for (Count edge = 0; edge < edges; ++edge) dealt[*home++].append(block, edge);
  });
  return dealt;
}

EdgeData take_edge_data(SpooledEdgeData& spooled) {
  const SpooledEdgeData data = std::move(spooled);
  return {data.weights.read_all(),
          data.types.read_all(),
          {data.feature_columns, data.features.read_all()}};
}

}  // namespace

bool coarsens(const PartitionOptions& options, Count nodes, Count edges) {
  constexpr Count large = 1 << 23;
  return options.coarsen == Coarsen::when_large ? nodes + edges > large
                                                : options.coarsen == Coarsen::always;
}

const std::vector<std::string>& partition_methods() {
  static const std::vector<std::string> methods{"cover", "libra"};
  return methods;
}

Assignment assign(const Graph& graph, const PartitionOptions& options) {
  const Capacities capacities(options.parts, options.capacities);
  if (!options.owners.empty()) return place_by_cover(graph, capacities, options.owners).assignment;
  if (options.method == "libra") return assign_by_libra(graph, capacities, options.seed);
  if (options.method == "cover")
    return assign_by_cover(graph, capacities, coarsens(options, graph.rows(), graph.size()),
                           options.seed);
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
  PendingOutput output(folder, PendingOutput::Kind::folder, replace, {dataset.path()});
  const MemoryBudget budget(options.memory_bytes, output.path().parent_path());
  require_partition_memory(dataset, options, capacities);
  const Graph graph = dataset.read_graph();
  notify(fmt::format("partitioning {} nodes and {} edges into {} part{} with {}", graph.rows(),
                     graph.size(), options.parts, options.parts == 1 ? "" : "s", options.method));
  const Assignment assignment = assign(graph, options);
  ShardBuilder builder(graph, assignment);
  PartitionReport report{
      .method = options.method,
      .replication_factor = assignment.replication_factor.value_or(builder.replication_factor())};

  const NodeData nodes = dataset.read_node_data();
  const DealtFeatures features(dataset.features(), builder.owned());
  const DealtPairs pairs(dataset.read_pairs(), builder.owned());
  std::vector<SpooledEdgeData> edge_data = deal_edge_data(dataset, assignment);
  ShardHeader header = header_for(dataset.summary(), assignment, options.method);
  for (header.part = 0; header.part < options.parts; ++header.part) {
    Shard shard{header,
                builder.build(narrow<PartId>(header.part), take_edge_data(edge_data[header.part]))};
    shard.nodes = nodes.select(shard.topology.dataset_rows);
    shard.pairs = pairs.of_part(header.part);
    write_shard(shard_path(output.path(), header.part), shard, features.of_part(header.part));
    report.parts.push_back(report_on(shard));
    report.parts.back().capacity = capacities.weight(header.part);
  }
  output.commit();
  return report;
}

}  // namespace halognn
