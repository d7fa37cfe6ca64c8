// Sizes a job in one process, by setting up each rank in turn on a device that only counts.
#pragma once

#include "train/train.h"

namespace halognn {

struct RankEstimate {
  Count nodes = 0;
  Count edges = 0;
  Count expected_bytes = 0;    // The process's peak.
  Count worst_case_bytes = 0;  // The peak if no freed memory were used again.
  Count gpu_bytes = 0;         // It leaves out what the CUDA libraries take.
  Count halo_bytes_per_epoch = 0;
  std::string plan;  // Its steps and their memory, for a person to read.
};

// It holds one shard's edges at a time, and writes nothing.
std::vector<RankEstimate> dry_run(const TrainOptions& options, const Notify& notify);

}  // namespace halognn
