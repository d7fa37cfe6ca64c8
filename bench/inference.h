// Measures full-graph inference for tenants that share a device, one on each rank.
// The method follows Zhang et al. (2025). Each tenant runs alone first, and then several run at
// once, so that a tenant's slowdown is against its own time. A run is one pass over the graph, with
// each node's class and probability brought to the host. The outputs are checked against a float32
// pass on the root's CPU.
#pragma once

#include <filesystem>
#include <optional>

#include "train/compute.h"

namespace halognn {

struct InferenceOptions {
  std::filesystem::path run;
  std::filesystem::path dataset;
  std::vector<Count> tenants;  // How many run at once in each round. Empty for 1, 2, 4 ... and all.
  double seconds = 5;          // Of each round.
  std::optional<double> tolerance;
  ComputeOptions compute;
};

// One tenant in one round.
struct TenantTimes {
  Count runs = 0;
  double median_seconds = 0;
  double p95_seconds = 0;
  double p99_seconds = 0;
  double vertices_a_second = 0;
  double upload_bytes_a_second = 0;
  double download_bytes_a_second = 0;
  double error = 0;  // The largest of any output, over the largest logit or 1 if that is more.
};

struct TenantFacts {
  // Reading, ordering and uploading, and any sum of the features that is made only once.
  double load_seconds = 0;
  Count peak_device_bytes = 0;        // Of its buffers, without that which times the transfers.
  double available_device_bytes = 0;  // Before it loaded.
  double tolerance = 0;
  TenantTimes alone;
};

struct InferenceReport {
  Count nodes = 0;
  Count edges = 0;
  std::vector<RankSetup> setups;
  std::vector<TenantFacts> tenants;
  std::vector<std::vector<TenantTimes>> rounds;  // Those who run at once are the first ranks.

  // The first tenant with a wrong output, and its error.
  [[nodiscard]] std::optional<std::pair<Count, double>> first_wrong() const;
};

// Collective. Every rank reads the model and the whole dataset. Only the root gets `setups`.
InferenceReport bench_inference(Communicator& ranks, const InferenceOptions& options,
                                const Notify& notify);

}  // namespace halognn
