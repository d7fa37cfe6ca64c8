// A regression learns its targets standardised. A model keeps this, to answer in the user's units.
#pragma once

#include "comm/mpi/communicator.h"
#include "graph/node_data.h"

namespace halognn {

struct TargetScaling {
  std::vector<double> means;
  std::vector<double> deviations;

  [[nodiscard]] double restored(float output, Count target) const {
    return means[target] + deviations[target] * output;
  }
  bool operator==(const TargetScaling&) const = default;
};

// Of each target's known values in a split.
struct TargetMoments {
  std::vector<double> counts;
  std::vector<double> means;
  std::vector<double> squares;  // The sums of the squared distances from the means.

  // By the population's deviation, or by 1 if that is 0.
  [[nodiscard]] TargetScaling scaling() const;
};

// Collective.
TargetMoments moments_of(Communicator& ranks, const NodeData& examples, Split split);

}  // namespace halognn
