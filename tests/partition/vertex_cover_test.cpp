#include "partition/vertex_cover.h"

#include <bit>

#include "tests/support/expect.h"

namespace halognn {
namespace {

Count size_of(const VertexCover& cover) {
  return std::count(cover.rows.begin(), cover.rows.end(), true) +
         std::count(cover.columns.begin(), cover.columns.end(), true);
}

// Tries every set of rows; the columns then follow.
Count smallest_cover(const Graph& edges) {
  Count smallest = edges.rows();
  for (unsigned rows = 0; rows < 1U << edges.rows(); ++rows) {
    unsigned columns = 0;
    edges.for_each([&](Count row, Count column) {
      if ((rows >> row & 1U) == 0) columns |= 1U << column;
    });
    smallest = std::min<Count>(smallest, std::popcount(rows) + std::popcount(columns));
  }
  return smallest;
}

TEST(VertexCover, IsAsSmallAsAnExhaustiveSearchFinds) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Count columns = 1 + random.below(9);
    Graph edges;
    for (Count rows = random.below(10); rows > 0; --rows) {
      for (Count left = random.below(4); left > 0; --left)
        edges.entries.push_back(narrow<PackedId>(random.below(columns)));
      edges.end_row();
    }
    const VertexCover cover = minimum_vertex_cover(edges, columns);
    edges.for_each(
        [&](Count row, Count column) { EXPECT_TRUE(cover.rows[row] || cover.columns[column]); });
    EXPECT_EQ(size_of(cover), smallest_cover(edges)) << seed;
  }
}

TEST(VertexCover, FollowsAnAugmentingPathAsLongAsTheGraph) {
  constexpr Count length = 300'000;
  Graph edges;
  for (Count row = 0; row < length; ++row) {
    if (row + 1 < length) edges.entries.push_back(narrow<PackedId>(row + 1));
    edges.entries.push_back(narrow<PackedId>(row));
    edges.end_row();
  }
  EXPECT_EQ(size_of(minimum_vertex_cover(edges, length)), length);
}

}  // namespace
}  // namespace halognn
