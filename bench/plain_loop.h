// The aggregation that DistGNN starts from, and its first two steps. Only the benchmark runs them.
#pragma once

#include <span>

#include "graph/csr.h"

namespace halognn {

enum class RowSchedule { fixed, dynamic };

// Sums row-major rows of `width`, in a pass for each block of sources.
void sum_by_plain_loop(const Csr& edges, std::span<const float> input, std::span<float> output,
                       Count width, RowSchedule schedule, Count source_blocks);

}  // namespace halognn
