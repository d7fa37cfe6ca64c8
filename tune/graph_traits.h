// What a graph is like, as far as that says which models are worth trying first.
#pragma once

#include "comm/mpi/communicator.h"
#include "graph/shard.h"

namespace halognn {

struct GraphTraits {
  DatasetSummary dataset;
  // Whether the features are many, mostly zeros and never negative, as counts of words are.
  bool has_words = false;
  // How much more often than by chance an edge joins two nodes with like labels: 1 if always, and
  // about 0 if the edges say nothing. This is the adjusted homophily of Platonov et al. (2023).
  double homophily = 0;
};

// Collective. It reads no test label, and does not depend on the partition.
GraphTraits traits_of(Communicator& ranks, const Shard& shard);

}  // namespace halognn
