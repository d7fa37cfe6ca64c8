// What the tasks with classes share when they score a split over all ranks.
#pragma once

#include "graph/node_data.h"
#include "tasks/ranking.h"

namespace halognn {

// This rank's nodes that are in the split and have a label.
std::vector<Count> scored_rows(const NodeData& nodes, Split split);

// Collective. Turns this rank's counts into those of all ranks.
void sum_counts(Communicator& ranks, SplitScores& scores);

// A node's score for a class and whether it has that class, or nothing if that is unknown.
using ScoreAndTruth = std::optional<std::pair<float, bool>>;

// Collective. Gives each class its areas. `entry` takes a place among this rank's `rows` scored
// nodes, and a class.
void add_areas(Communicator& ranks, Count rows,
               const std::function<ScoreAndTruth(Count place, Count column)>& entry,
               SplitScores& scores);

}  // namespace halognn
