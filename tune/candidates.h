// What a search tries by itself: first a short list of unlike models, and then changes to the best.
// The lists were drawn up on the graphs that the "tuning" script in scripts/measure trains on.
#pragma once

#include "tune/graph_traits.h"
#include "tune/trials.h"

namespace halognn {

// From the likeliest to win down. Some may not suit the data or the user's flags.
std::vector<Choices> first_candidates(const GraphTraits& traits);

struct Move {
  std::string name;
  Choices changes;
};

// Changes to a trial that has these settings, in the order of their promise.
std::vector<Move> moves_from(const Choices& settings, const GraphTraits& traits);

}  // namespace halognn
