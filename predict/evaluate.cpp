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

std::vector<ThresholdChoice> thresholds_on(Split split, Communicator& ranks, const NodeData& nodes,
                                           std::span<const float> logits, Count positive) {
  std::vector<ScoredNode> mine;
  for (Count row = 0; row < nodes.size(); ++row) {
    if (!nodes.is_in(split, row) || nodes.labels[row] == unlabelled) continue;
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

void require_something_to_score(const Model& model, const DatasetSummary& dataset,
                                const std::filesystem::path& source) {
  const bool of_links = dataset.task.kind == TaskKind::links;
  const bool holds_out = dataset.valid + dataset.test > 0;
  if (dataset.classes() == 0 && !of_links && model.task != TaskKind::links)
    throw InputError("{} has no labels to score; import it with them, or use 'predict'",
                     source.string());
  require_same_task(model, dataset, source);
  if (model.architecture.reads_labels() && !holds_out) {
    throw InputError(
        "the model reads the known labels, so it can be scored only on held-out ones, and {} has "
        "none; import it with a split",
        source.string());
  }
  if (model.task == TaskKind::links && (!of_links || !holds_out)) {
    throw InputError(
        "{} holds out no links to score; import it with --task links and a --split, or use "
        "'predict'",
        source.string());
  }
}

using NamedSplits = std::vector<std::pair<std::string, Split>>;

// Settles which examples are scored under which name, so that no score is inflated unannounced.
NamedSplits arrange_splits(Communicator& ranks, const Model& model, Shard& shard,
                           const Notify& notify) {
  const DatasetSummary& dataset = shard.header.dataset;
  if (dataset.train + dataset.valid + dataset.test == 0) {
    std::ranges::fill(shard.examples().splits, static_cast<std::uint8_t>(Split::valid));
    const std::optional<Count> seen = hold_out_unseen_nodes(ranks, model, shard);
    if (!seen) return {{"all", Split::valid}};
    if (*seen > 0)
      notify(
          fmt::format("{} labelled node(s) have the id of one that the model learnt from, and "
                      "'unseen' leaves those out",
                      *seen));
    return {{"all", Split::valid}, {"unseen", Split::test}};
  }
  if (const Count moved = reclaim_trained_nodes(ranks, model, shard); moved > 0)
    notify(fmt::format(
        "{} held-out node(s) count as training nodes, since the model learnt from them", moved));
  NamedSplits splits{{"valid", Split::valid}, {"test", Split::test}};
  if (model.task != TaskKind::links) splits.emplace(splits.begin(), "train", Split::train);
  return splits;
}

}  // namespace

ModelScores evaluate_model(Communicator& ranks, const ApplyOptions& options, const Notify& notify) {
  Model saved;
  ranks.on_root([&] {
    saved = read_fitting_model(options, ranks.size(), notify);
    require_something_to_score(saved, peek_summary(options.source, ranks.size()), options.source);
  });
  const bool recommends = ranks.root_decides(metric_of(saved).recommends);
  NamedSplits splits;
  const auto adjust = [&](const Model& model, Shard& shard) {
    match_classes(model, shard);
    splits = arrange_splits(ranks, model, shard, notify);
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
  const std::optional<Count> positive = positive_class_of(model);
  ModelScores scores{
      score_sheet(data, outputs, {metric_of(model), is_ranked(model), positive}, splits)};
  if (!positive) return scores;
  const ScoredSplit& last = scores.sheet.splits.back();
  const bool on_unseen = last.name == "unseen" && last.model.nodes > 0;
  scores.thresholds_split = on_unseen                  ? "the unseen"
                            : splits[0].first == "all" ? "all"
                                                       : "the validation";
  scores.thresholds = thresholds_on(on_unseen ? Split::test : Split::valid, ranks, data.examples(),
                                    inferred.logits, *positive);
  return scores;
}

}  // namespace halognn
