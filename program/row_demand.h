// The planner's pass that computes only the rows that a goal needs. Demand goes back from the
// output through every node that works on one row at a time, and grows by a hop at each sum. Batch
// norm, attention, messages and sums by type of edge need all their rows.
#pragma once

#include "program/program.h"

namespace halognn {

// How many sets of vertices the program could use: one more than its greatest number of hops.
Count demanded_sets(const Program& program);

// The goal's first `compact_sets` sets get matrices with only their rows. The nodes have the same
// numbers for every goal, so that the plans of one model can share what they keep.
Program demanded(const Program& program, Goal goal, Count compact_sets);

}  // namespace halognn
