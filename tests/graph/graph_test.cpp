#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include "datasets/generator.h"
#include "graph/dataset_file.h"
#include "graph/direction.h"
#include "graph/locality_order.h"
#include "graph/shard_file.h"
#include "graph/stored_header.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"

namespace halognn {
namespace {

using testing::AllOf;
using testing::HasSubstr;

WholeDataset read_whole(const std::filesystem::path& path) {
  const DatasetFile file(path);
  WholeDataset dataset{file.read_graph(), file.read_node_data(), file.summary().class_names};
  dataset.nodes.features = collected(file.features(), dataset.nodes.size());
  return dataset;
}

TEST(Direction, UndirectedMergesRepeatsAndKeepsALoopOnce) {
  const SpooledGraph given = spooled(graph_of(4, {{0, 1}, {1, 0}, {0, 1}, {2, 2}, {3, 0}}));
  EXPECT_EQ(count_one_way_edges(given), 1);
  EXPECT_EQ(count_repeated_edges(given), 1);
  EXPECT_EQ(whole(undirected(given)), graph_of(4, {{0, 1}, {1, 0}, {2, 2}, {3, 0}, {0, 3}}));
}

TEST(LocalityOrder, ListsEveryVertexOnce) {
  for (const auto& [name, graph] : awkward_graphs()) {
    std::vector<PackedId> order = locality_order(graph);
    std::sort(order.begin(), order.end());
    std::vector<PackedId> all(graph.rows());
    std::iota(all.begin(), all.end(), 0);
    EXPECT_EQ(order, all) << name;
  }
}

TEST(LocalityOrder, FindsShuffledCommunities) {
  const Graph graph =
      whole(generate_dataset({.nodes = 40'000, .edges = 640'000, .features = 1, .classes = 40}, 0))
          .graph;
  const std::vector<PackedId> order = locality_order(graph);
  std::vector<Count> place(graph.rows());
  for (Count at = 0; at < graph.rows(); ++at) place[order[at]] = at;
  Count near = 0;
  graph.for_each([&](GlobalId to, GlobalId from) {
    near += std::abs(place[to] - place[from]) < 1000 ? 1 : 0;
  });
  EXPECT_GT(ratio(near, graph.size()), 0.5);  // A random order gives 0.05.
}

TEST(Files, DatasetsAndShardsComeBackWhole) {
  const TestFolder folder;
  for (const auto& [name, graph] : awkward_graphs()) {
    for (const bool sparse : {false, true}) {
      const WholeDataset dataset = dataset_on(graph, 5, 3, sparse, 1);
      write_dataset(folder / "data.h5", spooled(dataset));
      EXPECT_TRUE(read_whole(folder / "data.h5") == dataset) << name;
      const Shard shard = shard_of(dataset, random_assignment(graph, 3, 1), 2);
      write_shard(folder / "shard.h5", shard, stream_of(shard.nodes.features));
      EXPECT_TRUE(read_shard(folder / "shard.h5") == shard) << name;
    }
  }
}

TEST(Files, NoFlippedByteIsMisread) {
#ifdef __SANITIZE_ADDRESS__
  // HDF5 leaks each object header that fails its checksum.
  const __lsan::ScopedDisabler ignore_leaks;
#endif
  const TestFolder folder;
  const WholeDataset dataset = dataset_on(tangled_graph(30, 90, 1), 4, 3, true, 1);
  write_dataset(folder / "data.h5", spooled(dataset));
  const std::string bytes = content_of(folder / "data.h5");
  Count refused = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 7) {
    std::string damaged = bytes;
    damaged[at] ^= 0x10;
    try {
      EXPECT_TRUE(read_whole(folder.write(fmt::format("{}.h5", at), damaged)) == dataset) << at;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(Files, AnIndexOutOfRangeIsRefused) {
  const TestFolder folder;
  const WholeDataset dataset = dataset_on(star_graph(9), 2, 2, false, 1);
  Shard shard = shard_of(dataset, random_assignment(dataset.graph, 1, 1), 0);
  shard.topology.edges.owned_to_owned.entries.back() = 9;
  write_shard(folder / "shard.h5", shard, stream_of(shard.nodes.features));
  EXPECT_THAT(refusal([&] { read_shard(folder / "shard.h5"); }), HasSubstr("owned_to_owned"));
}

TEST(Files, ALaterVersionOrAnotherKindIsNamed) {
  const TestFolder folder;
  Hdf5Writer file(folder / "later.h5");
  write_header(file, {"halognn dataset", 99}, {}, {});
  file.close();
  EXPECT_THAT(refusal([&] { DatasetFile(folder / "later.h5"); }),
              AllOf(HasSubstr("version 99"), HasSubstr("newer")));
  EXPECT_THAT(refusal([&] { read_shard(folder / "later.h5"); }), HasSubstr("not a halognn shard"));
}

TEST(Files, OffsetsPast32BitsSurvive) {
  const TestFolder folder;
  const std::vector<Count> offsets{0, (Count{1} << 31) + 5, (Count{1} << 40) + 7};
  Hdf5Writer file(folder / "big.h5");
  file.write("offsets", offsets);
  file.close();
  const Graph graph{Hdf5Reader(folder / "big.h5", "").read<Count>("offsets"), {}};
  EXPECT_EQ(graph.offsets, offsets);
  EXPECT_EQ(graph.degree(0), (Count{1} << 31) + 5);
}

TEST(SortIds, MatchesTheStandardSort) {
  Random random(1);
  for (const Count size : {0, 47, 48, 500, 8192, 8193}) {
    for (const Count bound : {Count{2}, Count{129}, Count{1} << 21, Count{1} << 62}) {
      std::vector<GlobalId> ids(size);
      for (GlobalId& id : ids) id = random.below(bound);
      std::vector<GlobalId> expected = ids;
      std::sort(expected.begin(), expected.end());
      sort_ids(std::span(ids));
      EXPECT_EQ(ids, expected);
    }
  }
}

}  // namespace
}  // namespace halognn
