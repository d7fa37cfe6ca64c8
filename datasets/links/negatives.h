// The pairs that held-out links are ranked against. Unless the data gives them, a split gets as
// many as it has links. All its links share them.
#pragma once

#include "datasets/raw_dataset.h"

namespace halognn {

struct NegativeCounts {
  Count valid = 0;
  Count test = 0;
};

// Adds distinct pairs to the dataset's, drawn evenly from those that join a source to a candidate
// and are not `known` in either direction. Refuses a graph that has too few, or none.
void add_negatives(Dataset& dataset, EdgeList known, NegativeCounts wanted, std::uint64_t seed,
                   const std::string& origin);

}  // namespace halognn
