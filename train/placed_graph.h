// One rank's shard on its device: the routes of its sums, its features, and the sums of those
// features. It knows no seed, so that several runs can share it.
#pragma once

#include "comm/distributed_graph.h"
#include "model/architecture.h"
#include "tasks/local_graph.h"

namespace halognn {

class PlacedGraph {
 public:
  struct Use : RouteUse {
    bool feature_weights = false;  // The edges' one feature is their weight.
    // It then keeps its raw edges and features. Otherwise the first model takes them.
    bool more_runs = false;
    bool knows_links = false;
  };

  // Collective. The shard's features must already be the models' input. It must outlive its models.
  PlacedGraph(Device& device, Communicator& ranks, Shard shard, const Use& use);

  [[nodiscard]] Device& device() const { return routes_.device(); }
  [[nodiscard]] Communicator& ranks() const { return routes_.ranks(); }
  [[nodiscard]] const DistributedGraph& routes() const { return routes_; }
  [[nodiscard]] const DatasetSummary& dataset() const { return header_.dataset; }
  [[nodiscard]] std::uint64_t partition_fingerprint() const {
    return header_.partition_fingerprint;
  }
  // Its nodes have no features.
  [[nodiscard]] const LocalGraph& local() const { return local_; }
  [[nodiscard]] const NodeData& nodes() const { return local_.nodes; }
  [[nodiscard]] const std::vector<GlobalId>& dataset_rows() const { return local_.dataset_rows; }

 private:
  friend class PlacedModel;

  // Collective. Plans whatever routes the model needs and no earlier one did.
  DistributedGraph& routes_for(const Architecture& architecture, const RouteUse& use);
  [[nodiscard]] bool has_sparse_features() const {
    return std::holds_alternative<SparseMatrix>(features_);
  }
  // A type without features gets an identity matrix, which is sparse.
  [[nodiscard]] bool is_sparse(Count type) const {
    const Features& own = type_features_[type];
    return width_of(own) == 0 || std::holds_alternative<SparseMatrix>(own);
  }
  // What the features and their sums take now, and a model's plan counts again.
  [[nodiscard]] double bytes_of_features() const;
  // A sparse matrix is a new copy each time. The caller says if it will ask for another.
  Matrix features(bool sparse, bool asks_again);
  Matrix features_of_type(Count type);
  // The input of learned rows.
  [[nodiscard]] Matrix identity_matrix(Count rows) const;

  Use use_;
  ShardHeader header_;
  std::optional<ShardTopology> topology_;
  Features features_;
  std::vector<Features> type_features_;
  LocalGraph local_;
  DistributedGraph routes_;
  Matrix degrees_;         // It is made for the first model that reads it.
  Matrix dense_features_;  // These two are kept only for more runs.
  std::map<SumRule, Matrix> first_sums_;
};

}  // namespace halognn
