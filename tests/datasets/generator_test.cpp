#include "datasets/generator.h"

#include <omp.h>

#include "graph/direction.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"

namespace halognn {
namespace {

TEST(Generator, DependsOnTheSeedAlone) {
  const GraphShape shape{.nodes = 9000, .edges = 300'000, .features = 4};
  omp_set_num_threads(3);
  const WholeDataset dataset = whole(generate_dataset(shape, 5));
  omp_set_num_threads(1);
  EXPECT_TRUE(whole(generate_dataset(shape, 5)) == dataset);
  EXPECT_FALSE(whole(generate_dataset(shape, 6)).graph == dataset.graph);
}

TEST(Generator, MakesASimpleSkewedGraphWhoseEdgesFollowTheLabels) {
  const GraphShape shape;
  const WholeDataset dataset = whole(generate_dataset(shape, 0));
  const Graph& graph = dataset.graph;
  EXPECT_EQ(graph.rows(), shape.nodes);
  EXPECT_NEAR(ratio(graph.size(), shape.edges), 1, 0.002);
  EXPECT_EQ(count_one_way_edges(spooled(graph)) + count_repeated_edges(spooled(graph)), 0);
  EXPECT_GT(std::ranges::max(total_degrees(graph)), 20 * graph.size() / graph.rows());
  Count alike = 0;
  graph.for_each([&](GlobalId to, GlobalId from) {
    alike += dataset.nodes.labels[to] == dataset.nodes.labels[from] ? 1 : 0;
  });
  EXPECT_GT(ratio(alike, graph.size()), 0.6);
  EXPECT_EQ(dataset.nodes.count_in(Split::train), shape.nodes / 2);
}

TEST(Generator, GivesEdgesTypesAndChangesNothingElse) {
  const WholeDataset plain = whole(generate_dataset({}, 1));
  const WholeDataset typed = whole(generate_dataset({.edge_types = 4}, 1));
  EXPECT_TRUE(typed.graph == plain.graph && typed.nodes == plain.nodes);
  EXPECT_EQ(typed.edge_type_names, numbered_names(4));
  for (int type = 0; type < 4; ++type)
    EXPECT_NEAR(ratio(std::ranges::count(typed.edges.types, type), plain.graph.size()), 0.25, 0.01);
}

TEST(Generator, RefusesWhatCannotBeMade) {
  using testing::HasSubstr;
  EXPECT_THAT(refusal([] { generate_dataset(scaled(known_shapes().at("papers"), 1e6), 0); }),
              HasSubstr("GiB"));
  EXPECT_THAT(refusal([] { generate_dataset({.nodes = 20, .edges = 1000}, 0); }),
              HasSubstr("pairs"));
}

}  // namespace
}  // namespace halognn
