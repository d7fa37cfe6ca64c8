#include "aggregate/kernels.h"

#include <omp.h>
#include <sys/mman.h>

#include "aggregate/cpu/simd.h"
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
OwnedMatrix result_of(AggregationKernel kernel, const Csr& adjacency, Count width,
                      unsigned options) {
  Random random(options);
  const Count rows = adjacency.rows();
  const auto factors = [&](unsigned bit, Count size) {
    return random_floats((options >> bit & 1U) * size, random);
  };
  const std::vector<float> weights = factors(0, adjacency.size());
  const std::vector<float> source_scale = factors(1, rows);
  std::vector<float> destination_scale = factors(2, rows);
  for (std::size_t row = 2; row < destination_scale.size(); row += 3) destination_scale[row] = 0;
  const OwnedMatrix input = random_matrix(rows, width, Random(1));
  OwnedMatrix output = random_matrix(rows, width, Random(2));
  kernel({&adjacency, input.view(), output.view(), weights, source_scale, destination_scale,
          options >= 8});
  return output;
}

void expect_like_reference(AggregationKernel kernel) {
  std::vector<NamedGraph> graphs = awkward_graphs();
  graphs.push_back({"no nodes", {}});
  graphs.push_back({"hub", star_graph(1100)});
  for (const auto& [name, graph] : graphs) {
    const Csr adjacency = local(graph);
    for (const Count width : {1, 16, 17, 47, 64, 65, 130}) {
      for (unsigned options = 0; options < 16; ++options) {
        EXPECT_LT(
            relative_error(storage(result_of(kernel, adjacency, width, options)),
                           storage(result_of(aggregate_reference, adjacency, width, options))),
            1e-5)
            << name << ", width " << width << ", options " << options;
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
  on_each_instruction_set([] { expect_like_reference(aggregate_simd); });
}

TEST(Aggregation, XsmmMatchesTheReference) {
  if (xsmm_kernel() == nullptr) GTEST_SKIP() << "this build has no libxsmm";
  expect_like_reference(xsmm_kernel());
}

TEST(Aggregation, ThreadsDoNotChangeABit) {
  const Csr adjacency = local(tangled_graph(3000, 40'000, 2));
  omp_set_num_threads(1);
  const OwnedMatrix alone = result_of(aggregate_simd, adjacency, 70, 7);
  omp_set_num_threads(5);
  EXPECT_EQ(relative_error(storage(result_of(aggregate_simd, adjacency, 70, 7)), storage(alone)),
            0);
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
    EXPECT_EQ(relative_error(storage(output), std::vector<float>(width, 7)), 0);
  }
  munmap(start, bytes);
}

}  // namespace
}  // namespace halognn
