#include "bench/plain_loop.h"

#include <omp.h>

namespace halognn {

namespace {

Count rows_at_once(RowSchedule schedule, Count rows) {
  return schedule == RowSchedule::dynamic ? 64 : divide_up(rows, omp_get_max_threads());
}

}  // namespace

void sum_by_plain_loop(const Csr& edges, std::span<const float> input, std::span<float> output,
                       Count width, RowSchedule schedule, Count source_blocks) {
  const Count rows = edges.rows();
  for (Count block = 0; block < source_blocks; ++block) {
#pragma omp parallel for schedule(dynamic, rows_at_once(schedule, rows))
    for (Count row = 0; row < rows; ++row) {
      float* sums = &output[row * width];
      if (block == 0) std::fill_n(sums, width, 0.0F);
      const auto sources = edges[row];
      const Count end = rows * (block + 1) / source_blocks;
      for (auto source = std::ranges::lower_bound(sources, rows * block / source_blocks);
           source != sources.end() && *source < end; ++source) {
        const float* values = &input[*source * width];
#pragma omp simd
        for (Count column = 0; column < width; ++column) sums[column] += values[column];
      }
    }
  }
}

}  // namespace halognn
