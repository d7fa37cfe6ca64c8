// What the tasks with classes share when they score a split over all ranks.
#pragma once

#include "graph/node_data.h"
#include "tasks/ranking.h"

namespace halognn {

inline constexpr Count scored_rows_a_task = 1024;

// This rank's nodes that are in the split and have a label.
std::vector<LocalId> scored_rows(const NodeData& nodes, Split split);

// Collective. Counts the outcomes at `rows` scored nodes, on all threads and ranks, with
// count(place, scores).
SplitScores counted(Communicator& ranks, Count rows, Count columns,
                    const std::function<void(Count place, SplitScores& scores)>& count);

// A node's score for a class and whether it has that class, or nothing if that is unknown.
using ScoreAndTruth = std::optional<std::pair<float, bool>>;

// Collective. Gives each class its areas. `entry` takes a place among this rank's `rows` scored
// nodes, and a class, on any thread.
void add_areas(Communicator& ranks, Count rows,
               const std::function<ScoreAndTruth(Count place, Count column)>& entry,
               SplitScores& scores);

}  // namespace halognn
