// Shares tasks among threads so that each keeps to the same part of every matrix.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

#include "base/ids.h"

namespace halognn {

// Calls run(round, task) once for every pair, in no set order. In each round a thread does its own
// stretch of the tasks and then helps with those that lie 1, 2, 4, ... further on. The rows that it
// wrote first, and that lie on its NUMA node, are thus the ones that it works on later. No barrier
// separates the rounds.
template <class Run>
void share_tasks(Count rounds, Count tasks, Run run) {
  struct alignas(128) Cursor {
    std::atomic<Count> taken = 0;
  };
  std::vector<Cursor> cursors(omp_get_max_threads());
#pragma omp parallel if (tasks > 1)
  for (Count round = 0, threads = omp_get_num_threads(); round < rounds; ++round) {
    for (Count away = 0; away < threads; away = std::max<Count>(1, 2 * away)) {
      const Count owner = (omp_get_thread_num() + away) % threads;
      const Count first = tasks * owner / threads;
      const Count size = tasks * (owner + 1) / threads - first;
      std::atomic<Count>& taken = cursors[owner].taken;
      for (Count next = taken.load(std::memory_order_relaxed); next < (round + 1) * size;) {
        if (!taken.compare_exchange_weak(next, next + 1, std::memory_order_relaxed)) continue;
        run(round, first + next % size);
        ++next;
      }
    }
  }
}

// Calls run(task) for each, on all threads. Unlike a bare parallel loop, it passes an exception on.
template <class Run>
void for_each_task(Count tasks, Run run) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (tasks > 1)
  for (Count task = 0; task < tasks; ++task) {
    try {
      run(task);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

// For a loop in which each thread keeps a share of a sum: an idle one would waste its memory.
inline int threads_for(Count tasks) {
  return narrow<int>(std::clamp<Count>(tasks, 1, omp_get_max_threads()));
}

// Calls visit(first row, end row) for runs of `step` rows.
template <class Visit>
void share_rows(Count rows, Count step, Visit visit) {
  share_tasks(1, divide_up(rows, step), [&](Count /*round*/, Count task) {
    visit(task * step, std::min(rows, (task + 1) * step));
  });
}

}  // namespace halognn
