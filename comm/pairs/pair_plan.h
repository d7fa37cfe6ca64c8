// The pairs that one pass scores, as the ranks work them out on the host.
#pragma once

#include "comm/pairs/target_route.h"

namespace halognn {

// Where a pair's target has its row.
enum TargetKind { own_target, foreign_target, pooled_target };

struct NegativeRule {
  Count each = 0;        // For every listed pair.
  Count candidates = 0;  // In the whole graph.
  std::uint64_t key = 0;

  // A few thousand serve as well as all nodes do, and only their rows cross to every rank.
  [[nodiscard]] Count pool_size() const { return each > 0 ? std::min<Count>(candidates, 4096) : 0; }
};

struct PairPlan {
  // Places among the rank's pairs, in ascending order. The drawn negatives follow them.
  std::vector<LocalId> listed;
  // For each kind of target: row v lists those of the pairs whose source is vertex v. The pairs are
  // in the order of these blocks.
  std::array<std::shared_ptr<const Csr>, 3> blocks;
  Replicas foreign;
  NegativeRule negatives;
  std::vector<std::int64_t> drawn;  // The places of each listed pair's negatives.
  DenseMatrix features;

  [[nodiscard]] Count size() const { return std::ssize(listed) + std::ssize(drawn); }
};

// The order that plan_pairs() needs: those with own targets first, and each kind by its sources.
Pairs in_block_order(const Pairs& pairs, Count rank, Count owned);

// Collective. A listed pair keeps its places in the pool of negatives, whose nodes change each
// epoch. The places follow from its ends, so they are the same at any number of ranks.
PairPlan plan_pairs(Communicator& ranks, const Pairs& pairs, std::vector<LocalId> listed,
                    std::span<const GlobalId> dataset_rows, const NegativeRule& negatives);

}  // namespace halognn
