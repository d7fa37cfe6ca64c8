// What 'halognn bench kernels' measures.
#pragma once

#include <filesystem>

#include "bench/measurement.h"
#include "graph/dataset.h"
#include "train/compute.h"
#include "train/placed_model.h"

namespace halognn {

struct KernelBenchOptions {
  std::filesystem::path dataset;  // Empty for the arxiv stand-in.
  Architecture architecture;
  Regularisation regularisation;
  ComputeOptions compute;
  bool ablate = false;
  int repeats = 5;
};

struct KernelReport {
  RankSetup setup;
  DatasetSummary dataset;
  Count width = 0;
  MachinePeaks peaks;
  std::vector<Measurement> aggregations;
  std::vector<Measurement> products;
  std::vector<Measurement> epoch;  // Its operations, in order.
};

KernelReport bench_kernels(Communicator& ranks, const KernelBenchOptions& options,
                           const Notify& notify);

}  // namespace halognn
