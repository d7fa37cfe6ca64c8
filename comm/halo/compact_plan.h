// Plans that leave vertices out, so that time and memory follow the work where a loss needs
// few of them.
#pragma once

#include "comm/halo/route_plan.h"

namespace halognn {

// The same plan, which reads and writes only the listed vertices, numbered from 0. Null keeps them
// all. It must send nothing from or to the others, and the destinations must need no other source.
RoutePlan compacted(const RoutePlan& plan, const std::vector<LocalId>* sources,
                    const std::vector<LocalId>* destinations);

}  // namespace halognn
