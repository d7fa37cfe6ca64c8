// A rank's edges for layers that walk them one by one, and the two ways in which rows reach them:
// from a vertex's owner to its replicas, and back. These always exchange exactly, in float32.
#pragma once

#include <optional>

#include "comm/halo/graph_plan.h"
#include "comm/halo/halo_channel.h"

namespace halognn {

enum class End { source, destination };

struct EdgeBlock {
  Edges edges;
  bool from_copies;
  bool to_partials;

  [[nodiscard]] bool has_replicas_at(End end) const {
    return end == End::source ? from_copies : to_partials;
  }
};

struct WrittenRows {
  MatrixId matrix;
  bool accumulate = false;
};

class EdgeGraph {
 public:
  // Only a graph that `trains` can be walked by source. See EdgeSet for `have_values`.
  EdgeGraph(HaloLink& link, WalkPlan plan, bool trains, bool have_values);

  [[nodiscard]] Device& device() const { return link_.device; }
  [[nodiscard]] Count vertices() const { return plan_.route.owned(); }
  [[nodiscard]] Count size() const { return size_; }
  // The interior is first, and a block at owned vertices comes before its twin at replicas.
  [[nodiscard]] const std::vector<EdgeBlock>& blocks() const { return blocks_; }

  // For each vertex, what turns its reduced messages into its result: 0 if it has no edges.
  Floats factors_for(Reducer reducer);
  // The dataset's rows at one end of a block. They are null until they are opened.
  void open_dataset_rows();
  [[nodiscard]] IntegersId dataset_rows(const EdgeBlock& block, End end) const {
    return block.has_replicas_at(end) ? at(end).dataset_rows : dataset_rows_;
  }

 private:
  friend class SharedRows;
  friend class GatheredRows;

  struct Replication {
    const Replicas* replicas;
    Adjacency pick;  // The owned rows that peers hold.
    Edges fold;      // From what peers send of those rows, to the rows.
    Integers dataset_rows;
  };

  [[nodiscard]] Replication replication_of(const Replicas& replicas) const;
  [[nodiscard]] const Replication& at(End end) const {
    return end == End::source ? copies_ : partials_;
  }

  HaloLink& link_;
  WalkPlan plan_;
  Count size_ = 0;
  std::vector<EdgeBlock> blocks_;
  Replication copies_{};  // A rank that is alone has no copies or partials.
  Replication partials_{};
  Integers dataset_rows_;
};

// The rows of a matrix at one end of the edges. Replicas get theirs from the owners.
class SharedRows {
 public:
  SharedRows(EdgeGraph& graph, End end, Count width);

  // Collective. Every block must then be visited, and `owned` stays in use.
  void share(MatrixId owned);
  MatrixId at(const EdgeBlock& block);

 private:
  EdgeGraph& graph_;
  End end_;
  std::optional<HaloChannel> channel_;
  MatrixId owned_;
  MatrixId held_;  // Null while the rows are on their way.
};

// Results at one end of the edges. Those of replicas are combined into the owners', in rank order.
class GatheredRows {
 public:
  using Walk = std::function<void(const EdgeBlock& block, MatrixId result, bool accumulate)>;

  GatheredRows(EdgeGraph& graph, End end, Count width);

  // Collective. `walk` submits one block's part.
  void gather(Reducer reducer, MatrixId owned, bool accumulate, const Walk& walk);

  // The parts of that, for a walk that has two results. All but the first are collective.
  [[nodiscard]] WrittenRows target(const EdgeBlock& block, const WrittenRows& owned) const;
  void send();
  MatrixId received() { return channel_.value().received(); }
  void combine_into(MatrixId owned, Reducer reducer = Reducer::sum);
  // From the received rows to the owned ones. It is null on a rank that is alone.
  [[nodiscard]] EdgeSetId fold() const { return graph_.at(end_).fold; }

 private:
  EdgeGraph& graph_;
  End end_;
  std::optional<HaloChannel> channel_;
};

}  // namespace halognn
