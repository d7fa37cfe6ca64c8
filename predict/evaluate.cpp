#include "predict/evaluate.h"

#include "base/error.h"
#include "model/inputs/compatibility.h"
#include "model/inputs/node_keys.h"
#include "tasks/task.h"
#include "train/load_shard.h"
#include "train/records.h"

namespace halognn {
namespace {

struct ScoredNode {
  double probability;
  Count is_positive;
};

// Each threshold lies halfway to the next lower probability, so that rounding does not move it.
std::vector<ThresholdChoice> every_threshold(std::vector<ScoredNode> nodes) {
  std::ranges::sort(nodes, std::greater(), &ScoredNode::probability);
  ClassScores scores{std::ranges::count(nodes, 1, &ScoredNode::is_positive)};
  std::vector<ThresholdChoice> all;
  for (auto node = nodes.begin(); node != nodes.end() && scores.nodes > 0; ++node) {
    ++scores.predicted;
    scores.correct += node->is_positive;
    const bool is_last = node + 1 == nodes.end();
    const double next = is_last ? 0 : node[1].probability;
    if (is_last || next < node->probability)
      all.push_back({"", (node->probability + next) / 2, scores});
  }
  return all;
}

std::vector<ThresholdChoice> choose_thresholds(const std::vector<ThresholdChoice>& all) {
  if (all.empty()) return {};
  std::vector chosen{
      std::ranges::max(all, {}, [](const ThresholdChoice& own) { return own.scores.f1(); })};
  chosen[0].aim = "best F1";
  for (const int percent : {50, 80, 90, 95, 99}) {
    const ThresholdChoice* best = nullptr;
    for (const ThresholdChoice& own : all) {
      if (100 * own.scores.correct >= percent * own.scores.predicted &&
          (best == nullptr || own.scores.correct > best->scores.correct))
        best = &own;
    }
    if (best != nullptr)
      chosen.push_back({fmt::format("precision {}%", percent), best->threshold, best->scores});
  }
  return chosen;
}

std::vector<ThresholdChoice> thresholds_on_validation(Communicator& ranks, const NodeData& nodes,
                                                      std::span<const float> logits,
                                                      Count positive) {
  std::vector<ScoredNode> mine;
  for (Count row = 0; row < nodes.size(); ++row) {
    if (!nodes.is_in(Split::valid, row) || nodes.labels[row] == unlabelled) continue;
    mine.push_back({class_probability(logits.subspan(2 * row, 2), positive),
                    nodes.labels[row] == positive ? 1 : 0});
  }
  std::vector<ScoredNode> all;
  for (const std::vector<ScoredNode>& share : ranks.gather(std::move(mine)))
    all.insert(all.end(), share.begin(), share.end());
  return choose_thresholds(every_threshold(std::move(all)));
}

// The model never predicts a class that it lacks.
std::vector<float> widened_logits(std::vector<float> logits, Count known, Count classes) {
  constexpr float never = -1e30F;
  if (known == classes) return logits;
  std::vector<float> wide;
  for (auto row = logits.begin(); row != logits.end(); row += known) {
    wide.insert(wide.end(), row, row + known);
    wide.insert(wide.end(), classes - known, never);
  }
  return wide;
}

}  // namespace

ModelScores evaluate_model(Communicator& ranks, const ApplyOptions& options, const Notify& notify) {
  Model saved;
  ranks.on_root([&] {
    saved = read_fitting_model(options, ranks.size(), notify);
    const DatasetSummary dataset = peek_summary(options.source, ranks.size());
    if (dataset.classes() == 0)
      throw InputError("{} has no labels to score; import it with them, or use 'predict'",
                       options.source.string());
    require_same_task(saved, dataset, options.source);
  });
  bool has_splits = true;
  const auto adjust = [&](const Model& model, Shard& shard) {
    const DatasetSummary& dataset = shard.header.dataset;
    has_splits = dataset.train + dataset.valid + dataset.test > 0;
    if (!has_splits) std::ranges::fill(shard.nodes.splits, static_cast<std::uint8_t>(Split::valid));
    match_classes(model, shard);
    if (const Count moved = reclaim_trained_nodes(ranks, model, shard); moved > 0)
      notify(fmt::format(
          "{} held-out node(s) count as training nodes, since the model learnt from them", moved));
  };
  AppliedModel applied(ranks, std::move(saved), options, ".", notify, false, adjust);
  const Model& model = applied.model();
  const NodeData& nodes = applied.graph().nodes();
  const Classification predicted = applied.classify(true);

  ModelScores scores{applied.graph().dataset().class_names};
  const Count classes = std::ssize(scores.class_names);
  const std::vector<float> logits =
      widened_logits(predicted.logits, model.architecture.classes(), classes);
  const auto add = [&](const char* name, Split split) {
    SplitScores own = task_of(model).score(
        ranks, nodes, split, {classes, predicted.classes, predicted.probabilities, logits},
        is_ranked(model));
    own.positive = positive_class_of(model);
    scores.splits.emplace_back(name, std::move(own));
  };
  if (has_splits) add("train", Split::train);
  add(has_splits ? "valid" : "all", Split::valid);
  if (has_splits) add("test", Split::test);
  if (const auto positive = positive_class_of(model))
    scores.thresholds = thresholds_on_validation(ranks, nodes, predicted.logits, *positive);
  return scores;
}

}  // namespace halognn
