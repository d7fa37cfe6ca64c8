// A row's sum is a batch of (width x 1)(1 x 1) products: each source row times its weight.
#include "aggregate/cpu/xsmm.h"

#include <array>

#include "aggregate/cpu/row_tasks.h"

// Last, because its macros break later headers.
#include <libxsmm.h>

namespace halognn {
namespace {

using BatchKernel = libxsmm_smmfunction_reducebatch_offs;
using ByteOffset = unsigned long long;

constexpr Count batch_limit = 256;

// One for each slab width. They add to their output.
const std::array<BatchKernel, slab_columns / line_columns>& reducers() {
  static const auto generated = [] {
    std::array<BatchKernel, slab_columns / line_columns> all{};
    const float one = 1;
    for (std::size_t index = 0; index < all.size(); ++index) {
      const auto width = narrow<libxsmm_blasint>((index + 1) * line_columns);
      all[index] = libxsmm_smmdispatch_reducebatch_offs(width, 1, 1, nullptr, nullptr, nullptr,
                                                        &one, &one, nullptr, nullptr);
    }
    return all;
  }();
  return generated;
}

void sum_rows(const Aggregation& job, const RowTask& task) {
  const Csr& adjacency = *job.adjacency;
  const Count width = task.output.width;
  const BatchKernel reduce = reducers()[width / line_columns - 1];
  std::array<ByteOffset, batch_limit> row_offsets{};
  std::array<ByteOffset, batch_limit> weight_offsets{};
  std::array<float, batch_limit> weights{};
  for (Count at = 0; at < batch_limit; ++at) weight_offsets[at] = at * sizeof(float);

  for (Count row = task.first_row; row < task.end_row; ++row) {
    float* output = task.output.row(row);
    if (!task.accumulate) std::fill_n(output, width, 0.0F);
    const float scale = task.scale_of(row);
    if (scale == 0) continue;
    const Count end = task.offsets[row + 1];
    for (Count first = task.offsets[row]; first < end; first += batch_limit) {
      const Count batch = std::min(batch_limit, end - first);
      for (Count at = 0; at < batch; ++at) {
        const Count source = adjacency.entries[first + at];
        row_offsets[at] = source * width * sizeof(float);
        weights[at] =
            scale * scale_at(job.edge_weights, first + at) * scale_at(job.source_scale, source);
      }
      const ByteOffset count = batch;
      reduce(task.input.row(0), weights.data(), output, &count, row_offsets.data(),
             weight_offsets.data());
    }
  }
}

void aggregate_xsmm(const Aggregation& job) { run_row_tasks(job, sum_rows); }

}  // namespace

AggregationKernel xsmm_kernel() {
  return std::ranges::count(reducers(), nullptr) == 0 ? aggregate_xsmm : nullptr;
}

}  // namespace halognn
