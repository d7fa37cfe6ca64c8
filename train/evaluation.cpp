#include "train/evaluation.h"

#include <cmath>

#include "train/ranking.h"

namespace halognn {
namespace {

// Classes are ranked a few at a time, with about this many entries on a rank.
constexpr Count entries_at_once = 1 << 22;

SplitScores count_outcomes(Communicator& ranks, const NodeData& nodes,
                           const std::vector<Count>& rows, const Outputs& outputs) {
  const Count classes = outputs.classes;
  std::vector<Count> counts(3 * classes + 2);
  const auto actual = counts.begin();
  const auto predicted = actual + classes;
  const auto correct = predicted + classes;
  Count& members = correct[classes] = std::ssize(rows);
  Count& all_right = counts.back();
  for (const Count row : rows) {
    bool right = true;
    if (nodes.label_columns == 0) {
      ++actual[nodes.labels[row]];
      ++predicted[outputs.best[row]];
      right = outputs.best[row] == nodes.labels[row];
      if (right) ++correct[nodes.labels[row]];
    }
    for (Count task = 0; task < nodes.label_columns; ++task) {
      if (nodes.answer(row, task) == Answer::unknown) continue;
      const bool has = nodes.answer(row, task) == Answer::yes;
      const bool said = outputs.logits[row * classes + task] > 0;
      if (has) ++actual[task];
      if (said) ++predicted[task];
      if (has && said) ++correct[task];
      right &= has == said;
    }
    if (right) ++all_right;
  }
  ranks.sum(counts);
  SplitScores scores{
      .nodes = members, .correct = all_right, .multi_label = nodes.label_columns > 0};
  for (Count at = 0; at < classes; ++at)
    scores.classes.push_back({actual[at], predicted[at], correct[at]});
  return scores;
}

// A class is ranked by its log odds, which keep apart what its probability would round to 1.
class LogOdds {
 public:
  explicit LogOdds(std::span<const float> logits)
      : logits_(logits), best_(std::ranges::max_element(logits) - logits.begin()) {
    for (Count at = 0; at < std::ssize(logits); ++at) {
      if (at != best_) runner_up_ = std::max<double>(runner_up_, logits[at]);
    }
    for (Count at = 0; at < std::ssize(logits); ++at) {
      if (at != best_) others_ += std::exp(logits[at] - runner_up_);
    }
  }

  float operator()(Count at) const {
    if (at == best_) return static_cast<float>(logits_[at] - runner_up_ - std::log(others_));
    const double rest = std::max(others_ - std::exp(logits_[at] - runner_up_), 0.0);
    return static_cast<float>(double{logits_[at]} - logits_[best_] -
                              std::log1p(rest * std::exp(runner_up_ - logits_[best_])));
  }

 private:
  std::span<const float> logits_;
  Count best_;
  double runner_up_ = std::numeric_limits<float>::lowest();
  double others_ = 0;  // Of exp(logit - runner_up_), without the best.
};

void add_areas(Communicator& ranks, const NodeData& nodes, const std::vector<Count>& rows,
               const Outputs& outputs, SplitScores& scores) {
  const Count classes = outputs.classes;
  std::vector<LogOdds> odds;
  for (std::size_t at = 0; nodes.label_columns == 0 && at < rows.size(); ++at)
    odds.emplace_back(outputs.logits.subspan(rows[at] * classes, classes));
  const Count step = std::max<Count>(entries_at_once / (scores.nodes / ranks.size() + 1), 1);
  for (Count first = 0; first < classes; first += step) {
    const Count columns = std::min(step, classes - first);
    std::vector<RankedEntry> entries;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const Count row = rows[at];
      for (Count column = first; column < first + columns; ++column) {
        if (nodes.label_columns == 0) {
          entries.push_back(
              ranked_entry(column - first, odds[at](column), nodes.labels[row] == column));
        } else if (const Answer answer = nodes.answer(row, column); answer != Answer::unknown) {
          entries.push_back(ranked_entry(column - first, outputs.logits[row * classes + column],
                                         answer == Answer::yes));
        }
      }
    }
    const auto areas = areas_of(ranks, std::move(entries), columns);
    for (Count at = 0; at < columns; ++at) scores.classes[first + at].areas = areas[at];
  }
  scores.ranked = true;
}

}  // namespace

SplitScores score_split(Communicator& ranks, const NodeData& nodes, Split split,
                        const Outputs& outputs, bool ranked) {
  std::vector<Count> rows;
  for (Count row = 0; row < nodes.size(); ++row) {
    if (nodes.is_in(split, row) && nodes.labels[row] != unlabelled) rows.push_back(row);
  }
  SplitScores scores = count_outcomes(ranks, nodes, rows, outputs);
  if (ranked) add_areas(ranks, nodes, rows, outputs, scores);
  return scores;
}

}  // namespace halognn
