#include "tests/device/fixture.h"
#include "tests/support/graphs.h"

namespace halognn {
namespace {

class Aggregating : public DeviceTest {
 protected:
  void expect_sums(const ScaledEdges& scaled) {
    const Csr& edges = *scaled.edges;
    const Adjacency adjacency = device->adjacency(scaled);
    for (const Count width : {1, 41, 300, 41}) {
      const HostMatrix input = random_table(scaled.sources, width);
      const HostMatrix before = random_table(edges.rows(), width);
      const HostMatrix sums = tabulate(edges.rows(), width, [&](Count row, Count column) {
        return scaled.destination_scale[row] * sum_over(edges.degree(row), [&](Count at) {
                 return scaled.source_scale[edges[row][at]] * input(edges[row][at], column);
               });
      });
      for (const Phase phase : {Phase::aggregation, Phase::packing}) {
        for (const bool accumulate : {false, true}) {
          const Matrix output = place(before);
          device->submit(op::Aggregate{adjacency, place(input), output, accumulate, phase});
          const HostMatrix expected = tabulate(edges.rows(), width, [&](Count row, Count column) {
            return sums(row, column) + (accumulate ? before(row, column) : 0);
          });
          EXPECT_LT(error_of(output, expected), 1e-5) << "width " << width;
        }
      }
    }
  }

  static std::shared_ptr<Csr> shared(Csr edges) { return std::make_shared<Csr>(std::move(edges)); }
};

TEST_F(Aggregating, MatchesOnAwkwardGraphs) {
  for (const auto& [name, graph] : awkward_graphs()) {
    SCOPED_TRACE(name);
    const auto edges = shared({graph.offsets, {graph.entries.begin(), graph.entries.end()}});
    std::vector<float> destination_scale = random_floats(graph.rows(), random);
    for (Count row = 1; row < graph.rows(); row += 3) destination_scale[row] = 0;
    expect_sums({edges, graph.rows()});
    expect_sums({edges, graph.rows(), Scales(random_floats(graph.rows(), random)),
                 Scales(destination_scale)});
  }
}

TEST_F(Aggregating, TakesEmptyRectangularAndOverfullBlocks) {
  expect_sums({shared({}), 0});
  expect_sums({shared({}), 5});
  expect_sums({shared({{0, 0, 0}, {}}), 0});
  expect_sums({shared({{0, 3, 3, 4}, {6, 0, 6, 2}}), 9});
  expect_sums({shared({{0, 7}, {1, 0, 1, 1, 0, 1, 0}}), 2});
}

TEST_F(Aggregating, LongRowsAreSummedWhole) {
  Csr edges;
  for (const LocalId degree : {127, 128, 0, 129, 256, 700, 3}) {
    for (LocalId source = 0; source < degree; ++source) edges.entries.push_back(source);
    edges.end_row();
  }
  expect_sums({shared(edges), 700});
}

TEST_F(Aggregating, ASkippedRowReadsNothing) {
  const Adjacency adjacency =
      device->adjacency({shared({{0, 1, 2}, {0, 1}}), 2, {}, Scales({0, 2})});
  const Matrix output = place({2, 2, {NAN, NAN, NAN, NAN}});
  device->submit(op::Aggregate{adjacency, place({2, 2, {NAN, NAN, 3, 4}}), output});
  EXPECT_EQ(error_of(output, {2, 2, {0, 0, 6, 8}}), 0);
}

// It takes 9 GiB, so only the GPU check runs it.
TEST_F(Aggregating, DISABLED_AMatrixMayPassTwoBillionEntries) {
  constexpr LocalId rows = 2'200'000;
  constexpr Count width = 1024;
  const HostMatrix pair = random_table(2, width);
  const auto only_at_the_ends = shared({std::vector<Count>(rows + 1, 1), {0, 1}});
  only_at_the_ends->offsets.front() = 0;
  only_at_the_ends->offsets.back() = 2;
  const Matrix large = device->zero_matrix(rows, width);
  device->submit(op::Aggregate{device->adjacency({only_at_the_ends, 2}), place(pair), large});
  device->submit(op::Activate{large, large, {{}, {true}}});

  const Matrix narrow = device->zero_matrix(rows, 1);
  const HostMatrix weight = random_table(1, width);
  device->submit(op::Linear{{{large, place_range(weight.values)}}, narrow});
  const Adjacency last_row = device->adjacency({shared({{0, 1}, {rows - 1}}), rows});
  const std::array picked{device->zero_matrix(1, width), device->zero_matrix(1, 1)};
  device->submit(op::Aggregate{last_row, large, picked[0]});
  device->submit(op::Aggregate{last_row, narrow, picked[1]});
  const HostMatrix last =
      tabulate(1, width, [&](Count, Count column) { return std::max(pair(1, column), 0.0); });
  const HostMatrix product = tabulate(1, 1, [&](Count, Count) {
    return sum_over(width, [&](Count at) { return last(0, at) * weight(0, at); });
  });
  EXPECT_EQ(error_of(picked[0], last), 0);
  EXPECT_LT(error_of(picked[1], product), 1e-4);
}

}  // namespace
}  // namespace halognn
