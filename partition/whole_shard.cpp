#include "partition/whole_shard.h"

#include "base/fingerprint.h"
#include "base/shared_tasks.h"
#include "graph/locality_order.h"
#include "partition/dealt_data.h"
#include "partition/shard_builder.h"

namespace halognn {
namespace {

std::vector<LocalId> places_in(const std::vector<GlobalId>& order) {
  std::vector<LocalId> places(order.size());
  for (LocalId place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  return places;
}

NumberedEdges renumbered(const Graph& graph, const std::vector<GlobalId>& order, bool has_data) {
  const std::vector<LocalId> places = places_in(order);
  NumberedEdges block;
  Csr& edges = block.edges;
  edges.offsets.reserve(order.size() + 1);
  for (const GlobalId vertex : order) edges.offsets.push_back(edges.size() + graph.degree(vertex));
  edges.entries.reserve(edges.size() + edges.rows());  // A layer may add a loop to each vertex.
  edges.entries.resize(edges.size());
  block.numbers.resize(has_data ? edges.size() : 0);
  share_rows(edges.rows(), 512, [&](Count first, Count end) {
    for (Count row = first; row < end; ++row) {
      __builtin_prefetch(&graph.offsets[order[std::min(row + 8, end - 1)]]);
      __builtin_prefetch(graph[order[std::min(row + 4, end - 1)]].data());
      std::ranges::transform(graph[order[row]], edges.entries.begin() + edges.offsets[row],
                             [&](PackedId source) { return places[source]; });
      if (!has_data) continue;
      std::iota(block.numbers.begin() + edges.offsets[row],
                block.numbers.begin() + edges.offsets[row + 1], graph.offsets[order[row]]);
    }
  });
  block.sort_rows();
  return block;
}

ShardTopology whole_topology(const DatasetFile& dataset, VertexOrder order) {
  const Graph graph = dataset.read_graph();
  require_local_ids(0, graph.rows());
  const Replicas no_replicas{{0, 0}, {{0, 0}, {}}};
  ShardTopology topology{.dataset_rows = std::vector<GlobalId>(graph.rows()),
                         .copies = no_replicas,
                         .partials = no_replicas};
  std::vector<GlobalId>& rows = topology.dataset_rows;
  if (order == VertexOrder::local) {
    std::ranges::copy(locality_order(graph), rows.begin());
  } else {
    std::iota(rows.begin(), rows.end(), 0);
  }
  topology.in_degrees.reserve(rows.size());
  for (const GlobalId vertex : rows) topology.in_degrees.push_back(graph.degree(vertex));

  const EdgeData given = dataset.read_edge_data(0, graph.size());
  topology.edge_data.features.columns = given.features.columns;
  topology.edges.owned_to_owned =
      renumbered(graph, rows, !given.empty()).with_data(given, topology.edge_data);
  topology.edges.copy_to_owned.offsets.resize(rows.size() + 1);
  return topology;
}

Features features_in(const std::vector<GlobalId>& order, const FeatureStream& stream) {
  if (stream.non_zeros) return select_rows(collected(stream, std::ssize(order)), order);
  const std::vector<LocalId> places = places_in(order);
  const Count columns = stream.columns;
  DenseMatrix all{columns, std::vector<float>(order.size() * columns)};
  auto place = places.begin();
  stream.values()([&](const std::vector<float>& block) {
    for (auto row = block.begin(); row != block.end(); row += columns)
      std::copy_n(row, columns, all.values.begin() + *place++ * columns);
  });
  return all;
}

}  // namespace

std::uint64_t one_part_fingerprint(const DatasetSummary& dataset) {
  const auto zeros = [](Count size) -> Blocks<std::vector<PartId>> {
    return [size](const auto& visit) {
      for (Count left = size; left > 0; left -= block_values)
        visit(std::vector<PartId>(std::min(left, block_values)));
    };
  };
  return Fingerprint()
      .add(std::vector{dataset.fingerprint})
      .add(zeros(dataset.nodes))
      .add(zeros(dataset.edges))
      .value();
}

Shard whole_shard(const DatasetFile& dataset, VertexOrder order) {
  Shard shard{.header = {.dataset = dataset.summary(),
                         .method = "cover",
                         .partition_fingerprint = one_part_fingerprint(dataset.summary())},
              .topology = whole_topology(dataset, order)};
  const std::vector<GlobalId>& rows = shard.topology.dataset_rows;
  shard.nodes = dataset.read_node_data().select(rows);
  shard.nodes.features = features_in(rows, dataset.features());
  if (const Count pairs = dataset.summary().pairs; pairs > 0) {
    std::vector<GlobalId> numbers(pairs);
    std::iota(numbers.begin(), numbers.end(), 0);
    shard.pairs =
        placed_pairs(dataset.read_pairs(0, pairs), numbers,
                     places_of_vertices({{0, std::ssize(rows)}, {rows.begin(), rows.end()}}));
  }
  unpack(shard);
  return shard;
}

}  // namespace halognn
