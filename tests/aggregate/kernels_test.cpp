#include "aggregate/kernels.h"

#include <omp.h>
#include <sys/mman.h>

#include "aggregate/cpu/simd.h"
#include "aggregate/cpu/source_blocks.h"
#include "aggregate/cpu/xsmm.h"
#include "aggregate/reference.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"
#include "tests/support/instruction_sets.h"

namespace halognn {
namespace {

Csr local(const Graph& graph) {
  Csr csr{graph.offsets, {}};
  for (const GlobalId source : graph.entries) csr.entries.push_back(narrow<LocalId>(source));
  return csr;
}

// Bits 0 to 3 of `options` turn on edge weights, each of the two scales, and accumulation.
OwnedMatrix result_of(AggregationKernel kernel, const Csr& adjacency, Count width, unsigned options,
                      Precision precision = Precision::fp32, Count source_blocks = 0) {
  Random random(options);
  const Count rows = adjacency.rows();
  const auto factors = [&](unsigned bit, Count size) {
    return random_floats((options >> bit & 1U) * size, random);
  };
  const std::vector<float> weights = factors(0, adjacency.size());
  std::vector<float> source_scale = factors(1, rows);
  for (std::size_t row = 1; row < source_scale.size(); row += options % 8 < 4 ? 3 : 9)
    source_scale[row] = 0;
  std::vector<float> destination_scale = factors(2, rows);
  for (std::size_t row = 2; row < destination_scale.size(); row += 3) destination_scale[row] = 0;
  const OwnedMatrix input = random_matrix(rows, width, Random(1), precision);
  OwnedMatrix output = random_matrix(rows, width, Random(2), precision);
  kernel({&adjacency, input.view(), output.view(), weights, source_scale, destination_scale,
          options >= 8, source_blocks, kept_edges_of(adjacency, source_scale)});
  return output;
}

// Hubs come first, side by side, alone and last, and some are just under or over a task's length.
Csr graph_with_hubs() {
  Random random(1);
  std::vector<Count> degrees{9000, 2049, 2048, 0, 3, 4100, 4096, 2050, 1, 2047, 7};
  degrees.resize(300);
  degrees.back() = 6000;
  Csr edges;
  for (const Count degree : degrees) {
    for (Count at = 0; at < degree; ++at)
      edges.entries.push_back(narrow<LocalId>(random.below(300)));
    edges.end_row();
  }
  return edges;
}

// Calls compare(check), where check(kernel, source blocks) compares a kernel with the reference.
template <class Compare>
void on_each_case(Precision precision, Compare compare) {
  std::vector<std::pair<std::string, Csr>> graphs{{"no nodes", {}}, {"hubs", graph_with_hubs()}};
  for (const auto& [name, graph] : awkward_graphs()) graphs.emplace_back(name, local(graph));
  for (const auto& named : graphs) {
    for (const Count width : {1, 17, 47, 64, 130}) {
      for (unsigned options = 0; options < 16; ++options) {
        const auto expected =
            storage(result_of(aggregate_reference, named.second, width, options, precision));
        compare([&](AggregationKernel kernel, Count blocks) {
          EXPECT_LT(relative_error(
                        storage(result_of(kernel, named.second, width, options, precision, blocks)),
                        expected),
                    tolerance_for(precision))
              << named.first << ", width " << width << ", options " << options << ", blocks "
              << blocks;
        });
      }
    }
  }
}

TEST(Aggregation, ReferenceMatchesAHandCalculation) {
  const Csr adjacency{{0, 3, 3}, {0, 1, 1}};
  const OwnedMatrix input(2, 1);
  const OwnedMatrix output(2, 1);
  input.view().write_rows(0, std::vector<float>{1, 10});
  output.view().write_rows(0, std::vector<float>{5, 7});
  const std::vector<float> weights{1, 2, 3};
  const std::vector<float> scales{2, 4};
  aggregate_reference({&adjacency, input.view(), output.view(), weights, scales, scales, true});
  EXPECT_EQ(output.view().at(0, 0), 5 + 2 * (1 * 2 * 1 + (2 + 3) * 4 * 10));
  EXPECT_EQ(output.view().at(1, 0), 7);
}

TEST(Aggregation, SimdMatchesTheReference) {
  for (const Precision precision : {Precision::fp32, Precision::mixed}) {
    on_each_case(precision,
                 [](auto check) { on_each_instruction_set([&] { check(aggregate_simd, 0); }); });
  }
}

TEST(Aggregation, SourceBlocksMatchTheReference) {
  on_each_case(Precision::fp32,
               [](auto check) { on_each_instruction_set([&] { check(aggregate_simd, 5); }); });
}

TEST(Aggregation, AMillionNeighboursKeepTheirPrecision) {
  const Csr star = local(star_graph(1'000'001));
  const OwnedMatrix input(star.rows(), 16);
  const OwnedMatrix output(star.rows(), 16);
  input.view().write_rows(0, std::vector<float>(star.rows() * 16, 0.1F));
  aggregate_simd({&star, input.view(), output.view()});
  ASSERT_EQ(star.degree(0), 1'000'000);
  EXPECT_NEAR(output.view().at(0, 15), 100'000, 1);
  EXPECT_EQ(output.view().at(1'000'000, 15), 0.1F);
}

TEST(Aggregation, XsmmMatchesTheReference) {
  if (xsmm_kernel() == nullptr) GTEST_SKIP() << "this build has no libxsmm";
  on_each_case(Precision::fp32, [](auto check) {
    check(xsmm_kernel(), 0);
    check(xsmm_kernel(), 3);
  });
}

TEST(Aggregation, ThreadsDoNotChangeABit) {
  for (const Csr& adjacency : {local(tangled_graph(3000, 40'000, 2)), graph_with_hubs()}) {
    omp_set_num_threads(1);
    const OwnedMatrix alone = result_of(aggregate_simd, adjacency, 70, 7);
    omp_set_num_threads(5);
    EXPECT_EQ(storage(result_of(aggregate_simd, adjacency, 70, 7)), storage(alone));
  }
}

TEST(Aggregation, ReachesRowsPast32BitOffsets) {
  // 20 GiB of addresses, of which only a few pages are ever touched.
  constexpr Count rows = 40'000'000;
  constexpr Count width = 128;
  constexpr std::size_t bytes = rows * width * sizeof(float);
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(start, MAP_FAILED);
  const SlabMatrix input{static_cast<float*>(start), rows, width};
  input.write_rows(rows - 1, std::vector<float>(width, 3));
  input.write_rows(1, std::vector<float>(width, 4));
  const Csr adjacency{{0, 2}, {1, rows - 1}};
  for (const AggregationKernel kernel : {&aggregate_reference, &aggregate_simd, xsmm_kernel()}) {
    if (kernel == nullptr) continue;
    const OwnedMatrix output(1, width);
    kernel({&adjacency, input, output.view()});
    EXPECT_EQ(storage(output), std::vector<float>(width, 7));
  }
  munmap(start, bytes);
}

}  // namespace
}  // namespace halognn
