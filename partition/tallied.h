// A count of votes for each of many rows, on all threads.
#pragma once

#include <vector>

#include "graph/ballot.h"

namespace halognn {

// Calls visit(row, an empty ballot, a list) for each, and joins the lists. What one row adds stays
// side by side, but the rows come in no set order. A thread takes `step` rows at a time.
template <class Result, class Visit>
std::vector<Result> tallied(Count rows, int step, Visit visit) {
  std::vector<Result> all;
#pragma omp parallel
  {
    Ballot ballot;
    std::vector<Result> own;
#pragma omp for schedule(dynamic, step) nowait
    for (Count row = 0; row < rows; ++row) visit(row, ballot, own);
#pragma omp critical
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

}  // namespace halognn
