// Sizes a job in one process, by setting up each rank in turn on a device that only counts.
//
// A rank is planned and run as a real one is, but without activations or a shard's dense features.
// Its memory is what the process really holds, the buffers that the device counts, the copies of
// the weights that saving takes, and a fixed amount for the libraries.
//
// Its peers seem to say what it says, so it takes their training nodes to be as dense as its own.
// Where a few ranks have most of them, its traffic, plan and memory are therefore rough.
#pragma once

#include "train/train.h"

namespace halognn {

struct RankEstimate {
  Count nodes = 0;
  Count edges = 0;
  // The process's peak, if ReLU leaves half of the entries. An evaluation has no dropout to thin
  // them further, so it often sets the peak.
  Count expected_bytes = 0;
  // The peak if no freed memory were used again, and no activation were zero.
  Count worst_case_bytes = 0;
  Count gpu_bytes = 0;  // It leaves out what the CUDA libraries take.
  Count halo_bytes_per_epoch = 0;
  std::string plan;  // Its steps and their memory, for a person to read.
};

// It holds one shard's edges at a time, and writes nothing.
std::vector<RankEstimate> dry_run(const TrainOptions& options, const Notify& notify);

}  // namespace halognn
