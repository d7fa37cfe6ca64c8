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
    const bool of_links = dataset.task.kind == TaskKind::links;
    if (dataset.classes() == 0 && !of_links && saved.task != TaskKind::links)
      throw InputError("{} has no labels to score; import it with them, or use 'predict'",
                       options.source.string());
    require_same_task(saved, dataset, options.source);
    if (saved.architecture.reads_labels() && dataset.valid + dataset.test == 0) {
      throw InputError(
          "the model reads the known labels, so it can be scored only on held-out ones, and {} has "
          "none; import it with a split",
          options.source.string());
    }
    if (saved.task == TaskKind::links && (!of_links || dataset.valid + dataset.test == 0)) {
      throw InputError(
          "{} holds out no links to score; import it with --task links and a --split, or use "
          "'predict'",
          options.source.string());
    }
  });
  const bool recommends = ranks.root_decides(metric_of(saved).recommends);
  bool has_splits = true;
  const auto adjust = [&](const Model& model, Shard& shard) {
    const DatasetSummary& dataset = shard.header.dataset;
    has_splits = dataset.train + dataset.valid + dataset.test > 0;
    if (!has_splits)
      std::ranges::fill(shard.examples().splits, static_cast<std::uint8_t>(Split::valid));
    match_classes(model, shard);
    if (const Count moved = reclaim_trained_nodes(ranks, model, shard); moved > 0)
      notify(fmt::format(
          "{} held-out node(s) count as training nodes, since the model learnt from them", moved));
  };
  AppliedModel applied(ranks, std::move(saved), options, ".", notify, recommends, adjust);
  const Model& model = applied.model();
  const PlacedGraph& graph = applied.graph();
  const TaskData data{ranks, graph.dataset(), graph.local(), model.target_scaling};
  const Inferred inferred = applied.infer(true);

  Outputs outputs = applied.placed().outputs_of(inferred);
  const Count known = outputs.columns;
  outputs.columns = std::max(known, graph.dataset().classes());
  const std::vector<float> logits = widened_logits(inferred.logits, known, outputs.columns);
  outputs.logits = logits;
  std::vector<std::pair<std::string, Split>> splits{{has_splits ? "valid" : "all", Split::valid}};
  if (has_splits) splits.emplace_back("test", Split::test);
  if (has_splits && model.task != TaskKind::links)
    splits.emplace(splits.begin(), "train", Split::train);
  const std::optional<Count> positive = positive_class_of(model);
  ModelScores scores{
      score_sheet(data, outputs, {metric_of(model), is_ranked(model), positive}, splits)};
  if (positive)
    scores.thresholds =
        thresholds_on_validation(ranks, data.examples(), inferred.logits, *positive);
  return scores;
}

}  // namespace halognn
