#include "partition/partition.h"

#include <omp.h>

#include <set>

#include "datasets/generator.h"
#include "graph/shard_file.h"
#include "partition/coarsening.h"
#include "partition/cover.h"
#include "partition/nets.h"
#include "partition/owners.h"
#include "partition/refinement.h"
#include "partition/whole_shard.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"

namespace halognn {
namespace {

std::vector<Shard> all_shards(const Graph& graph, const Assignment& assignment) {
  const WholeDataset dataset = dataset_on(graph, 1, 2, false, 0);
  std::vector<Shard> shards;
  shards.reserve(assignment.parts);
  for (Count part = 0; part < assignment.parts; ++part)
    shards.push_back(shard_of(dataset, assignment, part));
  return shards;
}

PartitionReport report_for(const Graph& graph, const Assignment& assignment) {
  PartitionReport report;
  for (const Shard& shard : all_shards(graph, assignment)) report.parts.push_back(report_on(shard));
  return report;
}

// The dataset rows of what a part holds, found as the exchange finds them: from the owners' lists.
std::vector<GlobalId> rows_held(const std::vector<Shard>& shards, Count part,
                                Replicas ShardTopology::*kind) {
  std::vector<GlobalId> rows;
  for (const Shard& owner : shards) {
    EXPECT_EQ((shards[part].topology.*kind).held_offsets[owner.header.part], std::ssize(rows));
    for (const LocalId vertex : (owner.topology.*kind).lent[part])
      rows.push_back(owner.topology.dataset_rows[vertex]);
  }
  EXPECT_EQ((shards[part].topology.*kind).held(), std::ssize(rows));
  return rows;
}

void expect_conserved(const Graph& graph, const std::vector<Shard>& shards) {
  std::vector<Edge> edges;
  std::vector<int> owner_counts(graph.rows());
  for (const auto& [header, topology, nodes, pairs, by_type] : shards) {
    const std::vector<GlobalId>& owned = topology.dataset_rows;
    const auto copies = rows_held(shards, header.part, &ShardTopology::copies);
    const auto partials = rows_held(shards, header.part, &ShardTopology::partials);
    const auto collect = [&](const Csr& block, const auto& sources, const auto& destinations) {
      block.for_each([&](Count to, LocalId from) {
        edges.emplace_back(sources.at(from), destinations.at(to));
      });
    };
    collect(topology.edges.owned_to_owned, owned, owned);
    collect(topology.edges.owned_to_partial, owned, partials);
    collect(topology.edges.copy_to_owned, copies, owned);
    collect(topology.edges.copy_to_partial, copies, partials);
    for (Count vertex = 0; vertex < topology.owned(); ++vertex) {
      ++owner_counts[owned[vertex]];
      EXPECT_EQ(topology.in_degrees[vertex], graph.degree(owned[vertex]));
      EXPECT_EQ(text_at(nodes.names, vertex), fmt::format("node {}", owned[vertex]));
    }
  }
  EXPECT_THAT(owner_counts, testing::Each(1));
  EXPECT_EQ(graph_of(graph.rows(), edges), graph);
}

TEST(Partition, ConservesNodesAndEdgesOfAwkwardGraphs) {
  std::vector<NamedGraph> graphs = awkward_graphs();
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    graphs.push_back(
        {fmt::format("seed {}", seed), tangled_graph(40 + 60 * narrow<Count>(seed), 700, seed)});
  }
  for (const auto& [name, graph] : graphs) {
    for (const std::string method : {"cover", "libra", "random"}) {
      for (const Count parts : {1, 2, 3, 8}) {
        SCOPED_TRACE(fmt::format("{}, {}, {} parts", name, method, parts));
        expect_conserved(graph, all_shards(graph, assignment_by(method, graph, parts)));
      }
    }
  }
}

TEST(Partition, LibraHandlesMorePartsThanOneWordOfBits) {
  const Graph graph = tangled_graph(200, 2000, 1);
  expect_conserved(graph, all_shards(graph, assign(graph, {70, "libra"})));
}

TEST(Partition, IsBalancedAndFollowsTheSeed) {
  const Graph graph =
      whole(generate_dataset({.nodes = 3000, .edges = 40'000, .features = 1}, 0)).graph;
  for (const std::string& method : partition_methods()) {
    const Assignment assignment = assign(graph, {7, method, 1});
    const PartitionReport report = report_for(graph, assignment);
    EXPECT_LE(report.imbalance(&PartReport::owned), 1.05) << method;
    EXPECT_LE(report.imbalance(&PartReport::edges), 1.15) << method;
    EXPECT_EQ(assign(graph, {7, method, 1}).edge_homes, assignment.edge_homes);
    EXPECT_NE(assign(graph, {7, method, 2}).edge_homes, assignment.edge_homes);
  }
}

TEST(Coarsening, ConservesAndBalancesAwkwardGraphs) {
  std::vector<NamedGraph> graphs = awkward_graphs();
  graphs.push_back({"large and tangled", tangled_graph(3000, 9000, 2)});
  for (const auto& [name, graph] : graphs) {
    for (const Count parts : {2, 7}) {
      SCOPED_TRACE(fmt::format("{}, {} parts", name, parts));
      const Assignment assignment = assign(graph, {.parts = parts, .coarsen = Coarsen::always});
      expect_conserved(graph, all_shards(graph, assignment));
      for (const PartReport& part : report_for(graph, assignment).parts)
        EXPECT_LE(part.owned, Capacities(parts).limits(graph.rows(), 1.05)[0]);
    }
  }
}

TEST(Coarsening, CostsFewRowsAndIgnoresTheThreadCount) {
  const Graph graph = whole(
      generate_dataset({.nodes = 20'000, .edges = 300'000, .features = 1, .community_size = 50}, 0)
          .graph);
  const auto assigned = [&](Coarsen coarsen) {
    return assign(graph, {.parts = 4, .coarsen = coarsen});
  };
  omp_set_num_threads(3);
  const Assignment coarse = assigned(Coarsen::always);
  omp_set_num_threads(1);
  EXPECT_EQ(assigned(Coarsen::always).edge_homes, coarse.edge_homes);
  EXPECT_LT(ratio(report_for(graph, coarse).rows_per_exchange(),
                  report_for(graph, assigned(Coarsen::never)).rows_per_exchange()),
            1.15);
}

TEST(Coarsening, JoinsVerticesThatHaveNoGroupToJoin) {
  for (const Graph& graph : {star_graph(100'000), graph_of(100'000, {})}) {
    SpreadGraph spread = held_alone(graph);
    EXPECT_LT(coarsened(spread, Capacities(2), 0).size(), 1000);
  }
}

// The parts that each hub's net touches, less one, straight from the definition.
Count rows_by_definition(const Graph& graph, const std::vector<PartId>& owners) {
  Count rows = 0;
  for (GlobalId hub = 0; hub < graph.rows(); ++hub) {
    std::set parts{owners[hub]};
    for (const GlobalId other : graph[hub]) {
      if (std::pair(graph.degree(other), other) < std::pair(graph.degree(hub), hub))
        parts.insert(owners[other]);
    }
    rows += std::ssize(parts) - 1;
  }
  return rows;
}

TEST(Nets, CountRowsAsVerticesMove) {
  const SpreadGraph graph = with_reverses(held_alone(tangled_graph(200, 900, 3))).value();
  std::vector<PartId> owners = random_assignment(graph.held, 9, 1).owners;
  Nets nets(graph, owners);
  Random random(5);
  for (int move = 0; move < 300; ++move) {
    ASSERT_EQ(nets.rows(), rows_by_definition(graph.held, owners));
    const GlobalId vertex = random.below(graph.rows());
    const auto to = narrow<PartId>((owners[vertex] + 1 + random.below(8)) % 9);
    for (const PackedId net : nets.around(vertex)) nets.move_pin(net, owners[vertex], to);
    owners[vertex] = to;
  }
}

TEST(Refinement, SendsFewerRowsThanMetisAtItsBalance) {
  const Graph graph =
      whole(generate_dataset({.nodes = 4000, .edges = 24'000, .features = 1}, 0).graph);
  SpreadGraph spread = held_alone(graph);
  const Capacities capacities(6);
  const std::vector<PartId> start = choose_metis_owners(spread, capacities, false, 1, 0)[0];
  const std::vector<PartId> refined = refined_owners(spread, capacities, start, 0).value();
  const auto report = [&](const std::vector<PartId>& owners) {
    return report_for(graph, assign(graph, {.parts = 6, .owners = owners}));
  };
  EXPECT_LT(ratio(report(refined).rows_per_exchange(), report(start).rows_per_exchange()), 0.97);
  const auto cut_edges = [&](const std::vector<PartId>& owners) {
    Count cut = 0;
    graph.for_each([&](GlobalId to, GlobalId from) { cut += owners[to] != owners[from] ? 1 : 0; });
    return cut;
  };
  EXPECT_LT(ratio(cut_edges(refined), cut_edges(start)), 1.05);
  EXPECT_LE(report(refined).imbalance(&PartReport::owned), 1.05);
  EXPECT_LE(report(refined).imbalance(&PartReport::edges), 1.14);
}

TEST(Cover, CutsTwoCliquesAtTheirBridge) {
  std::vector<Edge> edges{{0, 20}};
  for (GlobalId from = 0; from < 40; ++from) {
    for (GlobalId to = from / 20 * 20; to < from; ++to) edges.emplace_back(from, to);
  }
  const Graph graph = graph_of(40, edges);
  EXPECT_EQ(report_for(graph, assign(graph, {2, "cover"})).rows_per_exchange(), 1);
}

TEST(Cover, ServesAStarWithOneRowEachWayAndNoSecondRound) {
  const Graph graph = star_graph(300);
  const Assignment assignment = assign(graph, {3, "cover"});
  EXPECT_LE(report_for(graph, assignment).imbalance(&PartReport::owned), 1.05);
  EXPECT_EQ(report_for(graph, assignment).rows_per_exchange(), 2 * 2);
  for (const Shard& shard : all_shards(graph, assignment))
    EXPECT_EQ(shard.topology.edges.copy_to_partial.size(), 0);
}

TEST(Cover, PaysRowsForBalance) {
  // With the hub alone in its part, the minimum cover puts every edge in the other.
  std::vector<PartId> owners(101, 1);
  owners[0] = 0;
  const Graph graph = star_graph(101);
  const PartitionReport report = report_for(graph, assign(graph, {.parts = 2, .owners = owners}));
  EXPECT_LE(report.imbalance(&PartReport::edges), 1.15);
  SpreadGraph spread = held_alone(graph);
  EXPECT_EQ(report.rows_per_exchange(), cover_for(spread, Capacities(2), owners).rows);
}

TEST(Capacities, AnyGraphIsConservedUnderUnevenOnes) {
  for (const auto& [name, graph] : awkward_graphs()) {
    for (const std::string& method : partition_methods()) {
      SCOPED_TRACE(testing::Message() << name << ", " << method);
      expect_conserved(graph, all_shards(graph, assign(graph, {3, method, 0, {1, 9000, 2.5}})));
    }
  }
}

TEST(Capacities, SizeAGraphWithoutEdges) {
  const Graph graph = graph_of(101, {});
  for (const std::string& method : partition_methods()) {
    const auto report = report_for(graph, assign(graph, {3, method, 0, {8, 1, 1}}));
    EXPECT_THAT(report.parts[0].owned, testing::AnyOf(80, 81)) << method;
    EXPECT_THAT(report.parts[2].owned, testing::AnyOf(10, 11)) << method;
  }
}

TEST(WholeShard, IsThatOfAPartitionIntoOne) {
  for (const auto& [name, graph] : awkward_graphs()) {
    const bool is_rich = graph.rows() % 2 == 0;
    WholeDataset dataset = dataset_on(graph, 5, 3, is_rich, 1);
    Random random(2);
    if (is_rich) dataset.edges.features = {2, random_floats(2 * graph.size(), random)};
    for (Count left = is_rich ? graph.size() : 0; left > 0; --left)
      dataset.edges.weights.push_back(static_cast<float>(2 + random.below(5)));
    const TestFolder folder;
    write_dataset(folder / "data.h5", spooled(dataset));
    const DatasetFile file(folder / "data.h5");
    Communicator alone;
    write_partition(alone, file.path(), {}, folder / "parts", false, ignore_note);
    EXPECT_TRUE(whole_shard(file) == read_shard(shard_path(folder / "parts", 0))) << name;
  }
}

}  // namespace
}  // namespace halognn
