// Chooses a CPU aggregation kernel by name.
#pragma once

#include <string>
#include <vector>

#include "aggregate/aggregation.h"

namespace halognn {

// Every name, "auto" first, whether or not this machine can run it.
const std::vector<std::string>& kernel_names();

// The kernel that a name stands for.
std::string resolve_kernel_name(const std::string& name);

AggregationKernel find_kernel(const std::string& name);

}  // namespace halognn
