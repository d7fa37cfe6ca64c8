// Shares an aggregation among threads: one slab at a time, in runs of edges of like cost.
#pragma once

#include "aggregate/aggregation.h"
#include "aggregate/scaled_edges.h"

namespace halognn {

// Row r sums the job's edges from offsets[r] up to offsets[r + 1]. It may be a piece of a hub,
// whose output is float32 whatever the input.
struct RowTask {
  Slab input;
  Slab output;
  const Count* offsets;
  Count first_row;
  Count end_row;
  std::span<const float> destination_scale;
  bool accumulate;
  bool bypass_cache = false;

  [[nodiscard]] float scale_of(Count row) const { return scale_at(destination_scale, row); }
};

using RowKernel = void (*)(const Aggregation&, const RowTask&);

// The cuts depend on the graph alone, so results are the same for any number of threads.
void run_row_tasks(const Aggregation& job, RowKernel run);

}  // namespace halognn
