// The times of several declared tables, which must have one unit.
#pragma once

#include "datasets/types/joined_parts.h"

namespace halognn {

// Sets the nodes' times, and what kind the edges' are. The sets must have their rows in the
// dataset.
void join_times(const std::deque<NodeSet>& sets, const std::deque<EdgePart>& edges,
                RawDataset& raw);

}  // namespace halognn
