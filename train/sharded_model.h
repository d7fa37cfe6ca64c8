// A model placed on one rank's shard: what training and prediction both run.
#pragma once

#include <optional>

#include "comm/distributed_graph.h"
#include "model/network.h"

namespace halognn {

struct Classification {
  std::vector<std::int64_t> classes;
  std::vector<float> probabilities;  // NaN where the logits overflowed.
};

class ShardedModel {
 public:
  // Collective. Without `training` it can only predict.
  ShardedModel(Device& device, Communicator& ranks, Shard shard, const Architecture& architecture,
               const std::optional<Regularisation>& training, const ExchangeOptions& exchange = {});

  [[nodiscard]] Network& network() { return *network_; }
  [[nodiscard]] const DistributedGraph& graph() const { return *graph_; }
  [[nodiscard]] const DatasetSummary& dataset() const { return dataset_; }
  [[nodiscard]] std::uint64_t partition_fingerprint() const { return partition_fingerprint_; }
  // Without features, which have moved to the device.
  [[nodiscard]] const NodeData& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<GlobalId>& dataset_rows() const { return dataset_rows_; }

  // Collective. Runs an exact pass without dropout, and leaves its logits in the network.
  Classification classify(bool fits_statistics = false);
  // Rows of this rank's vertices, from that pass.
  [[nodiscard]] std::vector<float> download(MatrixId matrix, Count columns) const;

 private:
  Device& device_;
  DatasetSummary dataset_;
  std::uint64_t partition_fingerprint_;
  NodeData nodes_;
  std::vector<GlobalId> dataset_rows_;
  std::optional<DistributedGraph> graph_;
  std::optional<Network> network_;
  Integers classes_;
  Floats probabilities_;
};

}  // namespace halognn
