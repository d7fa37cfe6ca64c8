#include "tests/support/graphs.h"

#include <fmt/format.h>

#include "base/random.h"
#include "partition/dealt_data.h"
#include "partition/shard_builder.h"

namespace halognn {

Graph graph_of(Count nodes, const std::vector<Edge>& edges) {
  Graph graph = group_by_row<PackedId>(nodes, [&](auto emit) {
    for (const auto& [source, destination] : edges) emit(destination, narrow<PackedId>(source));
  });
  graph.sort_rows();
  return graph;
}

Graph tangled_graph(Count nodes, Count edges, std::uint64_t seed) {
  Random random(seed);
  std::vector<Edge> list;
  while (std::ssize(list) < edges) {
    const GlobalId source = random.below(nodes - 2);
    const GlobalId destination = random.below(1 + random.below(nodes - 4));
    list.emplace_back(random.below(20) == 0 ? destination : source, destination);
    if (random.below(10) == 0) list.push_back(list.back());
  }
  return graph_of(nodes, list);
}

Graph star_graph(Count nodes) {
  std::vector<Edge> edges;
  for (GlobalId leaf = 1; leaf < nodes; ++leaf) edges.insert(edges.end(), {{0, leaf}, {leaf, 0}});
  return graph_of(nodes, edges);
}

std::vector<NamedGraph> awkward_graphs() {
  return {{"one node", graph_of(1, {})},  {"three nodes", graph_of(3, {{0, 1}, {1, 2}})},
          {"edgeless", graph_of(70, {})}, {"loops only", graph_of(70, {{0, 0}, {0, 0}, {69, 69}})},
          {"star", star_graph(90)},       {"tangled", tangled_graph(100, 500, 1)}};
}

FeatureStream stream_of(Features features) {
  FeatureStream stream{width_of(features)};
  if (const auto* sparse = std::get_if<SparseMatrix>(&features))
    stream.non_zeros = sparse->values.size();
  if (stream.columns == 0) return stream;
  stream.blocks = [all = std::make_shared<Features>(std::move(features))](const auto& visit) {
    visit(*all);
  };
  return stream;
}

Graph whole(const SpooledGraph& graph) { return graph.read(0, graph.rows()).rows; }

SpooledGraph spooled(const Graph& graph) { return {graph.offsets, Spool<PackedId>(graph.entries)}; }

WholeDataset whole(const Dataset& dataset) {
  GraphRun all = dataset.graph.read(0, dataset.graph.rows());
  WholeDataset held{std::move(all.rows),     dataset.nodes,       dataset.class_names,
                    dataset.edge_type_names, std::move(all.data), dataset.task};
  const SpooledPairs& pairs = dataset.pairs;
  held.pairs = {pairs.ends.read_all(),
                {.labels = pairs.labels.read_all(), .splits = pairs.splits.read_all()}};
  held.nodes.features = collected(dataset.features, dataset.nodes.size());
  return held;
}

Dataset spooled(const WholeDataset& dataset) {
  Dataset streamed{spooled(dataset.graph),
                   dataset.nodes,
                   stream_of(dataset.nodes.features),
                   dataset.class_names,
                   {},
                   dataset.edge_type_names};
  streamed.nodes.features = {};
  streamed.graph.data.append(dataset.edges);
  streamed.task = dataset.task;
  const auto& [ends, data] = dataset.pairs;
  for (Count pair = 0; pair < data.size(); ++pair)
    streamed.pairs.add({ends[2 * pair], ends[2 * pair + 1]}, data.labels[pair],
                       Split{data.splits[pair]});
  return streamed;
}

WholeDataset dataset_on(Graph graph, Count features, Count classes, bool sparse,
                        std::uint64_t seed) {
  Random random(seed);
  NodeData nodes = NodeData::blank(graph.rows());
  DenseMatrix dense{features, {}};
  SparseMatrix scattered{.columns = features};
  for (Count row = 0; row < graph.rows(); ++row) {
    for (std::int32_t column = 0; column < features; ++column) {
      dense.values.push_back(static_cast<float>(random.normal()));
      if (random.below(4) != 0) continue;
      scattered.indices.push_back(column);
      scattered.values.push_back(dense.values.back());
    }
    scattered.offsets.push_back(std::ssize(scattered.values));
    nodes.labels[row] = narrow<std::int32_t>(random.below(classes));
    nodes.add_to(row == 0 || random.below(2) == 0 ? Split::train : Split::valid, row);
    append_text(nodes.names, fmt::format("node {}", row));
  }
  nodes.features = sparse ? Features(scattered) : Features(dense);
  return {std::move(graph), std::move(nodes), numbered_names(classes)};
}

WholeDataset with_few_labels(WholeDataset dataset, Count every) {
  std::ranges::fill(dataset.nodes.splits, 0);
  for (Count row = 0; row < dataset.nodes.size(); ++row) {
    const Count place = (row + 7) % every;
    if (place >= 3) continue;
    dataset.nodes.add_to(std::array{Split::train, Split::valid, Split::test}[place], row);
    dataset.nodes.labels[row] = narrow<std::int32_t>(row % 3);
  }
  return dataset;
}

Assignment random_assignment(const Graph& graph, Count parts, std::uint64_t seed) {
  Random random(seed);
  const auto any_part = [&] { return narrow<PartId>(random.below(parts)); };
  Assignment assignment{.parts = parts, .owners = std::vector<PartId>(graph.rows())};
  std::generate(assignment.owners.begin(), assignment.owners.end(), any_part);
  graph.for_each([&](GlobalId destination, GlobalId source) {
    const PartId owner = assignment.owners[source];
    assignment.edge_homes.push_back(owner == assignment.owners[destination] ? owner : any_part());
  });
  return assignment;
}

SpreadGraph held_alone(const Graph& graph) {
  static Communicator alone;
  return {alone, graph.offsets, graph};
}

Assignment assign(const Graph& graph, const PartitionOptions& options) {
  SpreadGraph spread = held_alone(graph);
  return assign(spread, options);
}

Assignment assignment_by(const std::string& method, const Graph& graph, Count parts) {
  return method == "random" ? random_assignment(graph, parts, 3) : assign(graph, {parts, method});
}

Shard shard_of(const WholeDataset& dataset, const Assignment& assignment, Count part) {
  EdgeData own{.features = {dataset.edges.features.columns}};
  for (Count edge = 0; !dataset.edges.empty() && edge < dataset.graph.size(); ++edge) {
    if (assignment.edge_homes[edge] == part) own.append(dataset.edges, edge);
  }
  ShardBuilder builder(held_alone(dataset.graph), assignment);
  Shard shard{
      header_for(summarise(spooled(dataset)), held_alone(dataset.graph), assignment, "test"),
      builder.build(narrow<PartId>(part), own)};
  ListedPairs listed;
  std::vector<GlobalId> numbers;
  for (GlobalId pair = 0; pair < dataset.pairs.data.size(); ++pair) {
    const auto ends = dataset.pairs.ends.begin() + 2 * pair;
    if (assignment.owners[ends[0]] != part) continue;
    numbers.push_back(pair);
    listed.ends.insert(listed.ends.end(), ends, ends + 2);
  }
  listed.data = dataset.pairs.data.select(numbers);
  shard.pairs = placed_pairs(std::move(listed), numbers, places_of_vertices(builder.owned()));
  shard.header.part = part;
  shard.nodes = dataset.nodes.select(shard.topology.dataset_rows);
  return shard;
}

}  // namespace halognn
