// DistGNN's cache blocking: a pass sums only the edges from one range of sources, whose rows then
// stay in cache. The graph is not copied; a task picks its edges for the pass as it goes. It also
// leaves out the edges that are not kept.
#pragma once

#include <vector>

#include "aggregate/cpu/row_tasks.h"

namespace halognn {

// For Aggregation::kept_edges. It is empty unless the edges to leave out are worth the picking.
std::vector<std::uint8_t> kept_edges_of(const Csr& edges, std::span<const float> source_scale);

class SourceBlocks {
 public:
  // `most_task_cost` bounds a task's rows and edges.
  SourceBlocks(const Aggregation& job, Count most_task_cost);

  [[nodiscard]] Count count() const { return count_; }
  // A row's blocks must run in order.
  void run_block(Count block, const RowTask& task, RowKernel run);

 private:
  struct alignas(128) ThreadEdges {
    Csr edges;
  };

  const Aggregation& job_;
  Count count_;
  std::vector<Count> next_edges_;  // Of each row.
  std::vector<ThreadEdges> picked_;
};

}  // namespace halognn
