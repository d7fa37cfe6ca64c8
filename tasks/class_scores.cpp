#include "tasks/class_scores.h"

namespace halognn {

std::vector<Count> scored_rows(const NodeData& nodes, Split split) {
  std::vector<Count> rows;
  for (Count row = 0; row < nodes.size(); ++row) {
    if (nodes.is_in(split, row) && nodes.labels[row] != unlabelled) rows.push_back(row);
  }
  return rows;
}

void sum_counts(Communicator& ranks, SplitScores& scores) {
  std::vector places{&scores.nodes, &scores.correct};
  for (ClassScores& own : scores.classes)
    places.insert(places.end(), {&own.nodes, &own.predicted, &own.correct});
  std::vector<Count> counts(places.size());
  for (std::size_t at = 0; at < places.size(); ++at) counts[at] = *places[at];
  ranks.sum(counts);
  for (std::size_t at = 0; at < places.size(); ++at) *places[at] = counts[at];
}

void add_areas(Communicator& ranks, Count rows,
               const std::function<ScoreAndTruth(Count place, Count column)>& entry,
               SplitScores& scores) {
  // Classes are ranked a few at a time, with about this many entries on a rank.
  constexpr Count entries_at_once = 1 << 22;
  const Count classes = std::ssize(scores.classes);
  const Count step = std::max<Count>(entries_at_once / (scores.nodes / ranks.size() + 1), 1);
  for (Count first = 0; first < classes; first += step) {
    const Count columns = std::min(step, classes - first);
    std::vector<RankedEntry> entries;
    for (Count place = 0; place < rows; ++place) {
      for (Count at = 0; at < columns; ++at) {
        if (const ScoreAndTruth known = entry(place, first + at))
          entries.push_back(ranked_entry(at, known->first, known->second));
      }
    }
    const auto areas = areas_of(ranks, std::move(entries), columns);
    for (Count at = 0; at < columns; ++at) scores.classes[first + at].areas = areas[at];
  }
  scores.ranked = true;
}

}  // namespace halognn
