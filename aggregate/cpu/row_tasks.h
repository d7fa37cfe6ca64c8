// Shares an aggregation among threads: one slab at a time, in runs of rows of like cost.
#pragma once

#include <omp.h>

#include "aggregate/aggregation.h"

namespace halognn {

struct RowTask {
  Slab input;
  Slab output;
  Count first_row;
  Count end_row;
};

// Each row is summed by one thread in a fixed order, so results do not depend on the schedule.
template <class Run>
void run_row_tasks(const Aggregation& job, Run run) {
  constexpr Count edges_per_row_write = 4;
  constexpr Count smallest_task = 4096;
  constexpr Count tasks_per_thread = 32;

  const std::vector<Count>& offsets = job.adjacency->offsets;
  const Count cost = job.adjacency->size() + edges_per_row_write * job.adjacency->rows();
  const Count tasks =
      std::min(divide_up(cost, smallest_task), tasks_per_thread * omp_get_max_threads());
  const auto first_row = [&](Count task) {
    return std::partition_point(offsets.begin(), offsets.end(),
                                [&](const Count& offset) {
                                  const Count row = &offset - offsets.data();
                                  return offset + edges_per_row_write * row < cost * task / tasks;
                                }) -
           offsets.begin();
  };
#pragma omp parallel for collapse(2) schedule(dynamic) if (tasks > 1)
  for (Count slab = 0; slab < job.output.slab_count(); ++slab) {
    for (Count task = 0; task < tasks; ++task) {
      run(RowTask{job.input.slab(slab), job.output.slab(slab), first_row(task),
                  first_row(task + 1)});
    }
  }
}

}  // namespace halognn
