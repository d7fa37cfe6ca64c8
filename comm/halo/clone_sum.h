// DistGNN's own cd-r (Md et al. 2021, Algorithm 4). It is here to be compared with, and nothing
// else uses it.
//
// A rank treats every vertex that it holds as its own. The owner's *clone* of a vertex is the root,
// and the others are leaves. The split vertices lie in r bins, of which one is active in each
// epoch. Its leaves send their partial sums. The root adds them r epochs later and sends the total
// back, which replaces the leaves' sums after r more. In all other epochs a clone has only the sum
// of its own edges. Every layer is delayed, and the backward pass sends nothing.
//
// It differs from the authors' program in details that the algorithm leaves open:
// - A vertex's bin is its row in the dataset modulo r.
// - Its root is its owner, and not a random clone.
// - Degrees never change, so they are sent once, when the sum is planned.
// - The loss is one mean over all training clones, where that program adds up each rank's mean.
// - All ranks start from the same weights, and a vertex's clones share their dropout.
#pragma once

#include <deque>

#include "comm/halo/halo_channel.h"
#include "comm/halo/stale_sum.h"
#include "comm/halo/sum_rule.h"

namespace halognn {

struct ClonePlan {
  Replicas leaves;  // Those held here follow the roots.
  std::vector<GlobalId> dataset_rows;
  Scales whole_scale;    // What each clone's destination scale would be with all its edges.
  float own_weight = 0;  // Of the loop that the rule adds, which every clone has.
};

// Collective. `local` has the clones' own edges, and gets the whole graph's source scale.
ClonePlan plan_clones(Communicator& ranks, const SumRule& rule, Replicas leaves,
                      std::vector<GlobalId> dataset_rows, const std::vector<double>& degrees,
                      RoutePlan& local);

// What the sums of one rule share.
struct CloneRoutes {
  // The rows of the messages that the leaves of a bin send, or its roots.
  struct Side {
    std::vector<Count> offsets;  // By peer.
    Adjacency take;              // Picks each message's clone.
    Adjacency less_own;          // Takes the clone's own row off again.
    Adjacency add;               // Adds each message to its clone.
    Adjacency subtract;
    Adjacency scale;  // Scales all clones, in an epoch in which this side has the whole sums.
  };
  struct Bin {
    Side leaves;
    Side roots;
  };

  CloneRoutes(Device& device, const RoutePlan& local, const ClonePlan& plan, Count delay);

  Count clones;
  Adjacency forward;  // These two leave out the destinations' scales.
  Adjacency backward;
  Adjacency local_scale;
  std::vector<Bin> bins;
};

class CloneSum final : public StaleSum {
 public:
  CloneSum(HaloLink& link, std::shared_ptr<const CloneRoutes> routes, Count width);

  void forward(Count epoch, const Encoding& encoding, MatrixId input, MatrixId output,
               bool accumulate) override;
  // As in the paper, it goes over this rank's edges alone.
  void backward(Count epoch, MatrixId input, MatrixId output, bool accumulate);
  void settle() override;
  [[nodiscard]] std::vector<Rows> matrices() const override;
  // The epoch alone says which of the matrices have rows.
  void resume_after(Count /*epoch*/) override {}

 private:
  struct Carrier {
    HaloChannel channel;
    Count incoming_rows;
    bool is_travelling = false;

    MatrixId arrived();
  };

  void send(Carrier& carrier, const CloneRoutes::Side& from, const Encoding& encoding,
            MatrixId input);
  [[nodiscard]] AdjacencyId scale_in(Count epoch) const;

  Device& device_;
  std::shared_ptr<const CloneRoutes> routes_;
  Count delay_;
  Count width_;
  Matrix sums_;
  std::deque<Carrier> carriers_;  // For each bin, the one to the roots and the one back.
};

}  // namespace halognn
