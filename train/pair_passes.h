// Which of a rank's pairs each of a model's passes takes.
#pragma once

#include "train/placed_model.h"

namespace halognn {

// Collective. There are none without a decoder.
std::map<Goal, PairPlan> plan_pair_passes(const PlacedGraph& graph, const Decoder& decoder,
                                          const ModelUse& use);

}  // namespace halognn
