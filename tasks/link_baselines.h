// Scores of links that need no model: the number of common neighbours, or in a bipartite graph,
// where no pair has any, the number of the target's links.
#pragma once

#include "tasks/best_targets.h"

namespace halognn {

// Both are collective. This one has a score for each of the listed pairs.
std::vector<float> plain_scores(Communicator& ranks, const LocalGraph& graph, bool bipartite,
                                const std::vector<LocalId>& listed);
// A candidate with no common neighbour is not offered.
void offer_plain_scores(Communicator& ranks, const LocalGraph& graph, bool bipartite,
                        BestTargets& best);

}  // namespace halognn
