// Graphs of awkward shapes, and datasets and shards made from them.
#pragma once

#include <string>
#include <vector>

#include "graph/dataset.h"
#include "graph/shard.h"
#include "partition/partition.h"

namespace halognn {

using Edge = std::pair<GlobalId, GlobalId>;  // Source, destination.

Graph graph_of(Count nodes, const std::vector<Edge>& edges);
// Directed and skewed, with loops, repeats, and isolated and source-only nodes.
Graph tangled_graph(Count nodes, Count edges, std::uint64_t seed);
Graph star_graph(Count nodes);

struct NamedGraph {
  std::string name;
  Graph graph;
};

std::vector<NamedGraph> awkward_graphs();

// A dataset with everything in memory.
struct WholeDataset {
  Graph graph;
  NodeData nodes;
  std::vector<std::string> class_names;
  std::vector<std::string> edge_type_names;
  EdgeData edges;
  TaskFacts task;
  ListedPairs pairs;

  bool operator==(const WholeDataset&) const = default;
};

FeatureStream stream_of(Features features);
WholeDataset whole(const Dataset& dataset);
Dataset spooled(const WholeDataset& dataset);
Graph whole(const SpooledGraph& graph);
SpooledGraph spooled(const Graph& graph);

// Random features and labels. Node 0 and about half of the others are training nodes.
WholeDataset dataset_on(Graph graph, Count features, Count classes, bool sparse,
                        std::uint64_t seed);

// One vertex in `every` is in each split.
WholeDataset with_few_labels(WholeDataset dataset, Count every);

// In a job of one rank.
SpreadGraph held_alone(const Graph& graph);
Assignment assign(const Graph& graph, const PartitionOptions& options);

// Scatters owners and edges at random, which fills all four edge blocks.
Assignment random_assignment(const Graph& graph, Count parts, std::uint64_t seed);
// `method` may also be "random".
Assignment assignment_by(const std::string& method, const Graph& graph, Count parts);
Shard shard_of(const WholeDataset& dataset, const Assignment& assignment, Count part);

}  // namespace halognn
