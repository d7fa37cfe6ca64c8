#include "tasks/class_scores.h"

#include "base/shared_tasks.h"

namespace halognn {

std::vector<LocalId> scored_rows(const NodeData& nodes, Split split) {
  std::vector<LocalId> rows;
  rows.reserve(nodes.count_in(split));
  for (LocalId row = 0; row < nodes.size(); ++row) {
    if (nodes.is_in(split, row) && nodes.labels[row] != unlabelled) rows.push_back(row);
  }
  return rows;
}

SplitScores counted(Communicator& ranks, Count rows, Count columns,
                    const std::function<void(Count place, SplitScores& scores)>& count) {
  const auto numbers_of = [](SplitScores& scores) {
    std::vector places{&scores.nodes, &scores.correct};
    for (ClassScores& own : scores.classes)
      places.insert(places.end(), {&own.nodes, &own.predicted, &own.correct});
    return places;
  };
  SplitScores all{.classes = std::vector<ClassScores>(columns)};
  const std::vector<Count*> totals = numbers_of(all);
  std::vector<Count> sums(totals.size());
  const Count parts = threads_for(rows / scored_rows_a_task);
  for_each_task(parts, [&](Count part) {
    SplitScores own = all;
    for (Count place = rows * part / parts; place < rows * (part + 1) / parts; ++place, ++own.nodes)
      count(place, own);
    const std::vector<Count*> numbers = numbers_of(own);
#pragma omp critical
    for (std::size_t at = 0; at < sums.size(); ++at) sums[at] += *numbers[at];
  });
  ranks.sum(sums);
  for (std::size_t at = 0; at < sums.size(); ++at) *totals[at] = sums[at];
  return all;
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
    constexpr RankedEntry unknown = UINT64_MAX;
    std::vector<RankedEntry> entries(rows * columns);
    share_rows(rows, scored_rows_a_task, [&](Count first_place, Count end) {
      for (Count at = first_place * columns; at < end * columns; ++at) {
        const ScoreAndTruth known = entry(at / columns, first + at % columns);
        entries[at] = known ? ranked_entry(at % columns, known->first, known->second) : unknown;
      }
    });
    std::erase(entries, unknown);
    const auto areas = areas_of(ranks, std::move(entries), columns);
    for (Count at = 0; at < columns; ++at) scores.classes[first + at].areas = areas[at];
  }
  scores.ranked = true;
}

}  // namespace halognn
