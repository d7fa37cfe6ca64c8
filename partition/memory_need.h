// Refuses a partition that would not fit in memory, before the graph is read.
#pragma once

#include "partition/method.h"

namespace halognn {

// Collective. It counts what cannot go to disk. The tables of replicas come on top, since only the
// cut tells their size.
void require_partition_memory(Communicator& ranks, const DatasetFile& dataset,
                              const PartitionOptions& options, const Capacities& capacities);

}  // namespace halognn
