// Each pair has one score, a logit, which says whether it is a link. docs/runs.md defines the
// losses and the metrics.
#include <fmt/format.h>

#include <cmath>

#include "base/shared_tasks.h"
#include "tasks/class_scores.h"
#include "tasks/link_baselines.h"
#include "tasks/task.h"

namespace halognn {
namespace {

// Collective. Gives the links, and the negatives that were given, each an equal share of a loss of
// one. While links are hidden, only those count, since a model could look the others up.
std::vector<float> weights_of(Communicator& ranks, const LocalGraph& graph,
                              const std::vector<LocalId>& listed, const HiddenLinks& hidden) {
  const Pairs& pairs = graph.pairs;
  std::vector<float> weights(listed.size());
  share_rows(std::ssize(listed), scored_rows_a_task, [&](Count first, Count end) {
    for (Count at = first; at < end; ++at) {
      const LocalId pair = listed[at];
      const bool counts = hidden.share == 0 || hidden.hides(graph.dataset_rows[pairs.sources[pair]],
                                                            pairs.targets[pair].row);
      weights[at] = pairs.data.labels[pair] == is_link ? static_cast<float>(counts) : -1;
    }
  });
  std::array<Count, 2> counts{std::ranges::count(weights, 1), std::ranges::count(weights, -1)};
  ranks.sum(counts);
  // At -O3, GCC 12 miscompiles this loop if a comparison picks the share from an array.
  const auto link_share = static_cast<float>(ratio(1, counts[0]));
  const auto negative_share = static_cast<float>(ratio(1, counts[1]));
  for (float& weight : weights) weight *= weight < 0 ? negative_share : link_share;
  return weights;
}

// Collective. Each vertex's targets in a split, after those that it has `already`.
Graph links_in(const TaskData& data, Split split, const Graph& already = {}) {
  const LocalGraph& graph = data.graph;
  const Count rank = data.ranks.rank();
  return lists_at_owners(data.ranks, graph.nodes.size(), [&](const AddToList& add) {
    already.for_each([&](Count vertex, PackedId row) { add(rank, narrow<LocalId>(vertex), row); });
    for (const LocalId pair : scored_rows(data.examples(), split)) {
      if (data.examples().labels[pair] != is_link) continue;
      const LocalId source = graph.pairs.sources[pair];
      const NodePlace& target = graph.pairs.targets[pair];
      add(rank, source, target.row);
      if (data.dataset.task.two_way) add(target.owner, target.vertex, graph.dataset_rows[source]);
    }
  });
}

// Collective. Adds the recall and the NDCG of the best of the targets that `offer` gives.
void add_recommendations(const TaskData& data, Split split, Count cutoff,
                         const std::function<void(BestTargets&)>& offer, LinkScores& scores) {
  const Graph relevant = links_in(data, split);
  const Graph known = links_in(data, Split::train, data.graph.links.targets);
  std::vector<LocalId> sources;
  for (LocalId vertex = 0; vertex < relevant.rows(); ++vertex) {
    if (relevant.degree(vertex) > 0) sources.push_back(vertex);
  }
  BestTargets best(data.ranks, data.graph, known, sources, cutoff);
  offer(best);
  const auto gain_at = [](Count place) { return 1 / std::log2(place + 2); };
  double recall = 0;
  double ndcg = 0;
  for (Count source = 0; source < std::ssize(sources); ++source) {
    const std::span<const PackedId> wanted = relevant[sources[source]];
    double ideal = 0;
    for (Count place = 0; place < std::min(cutoff, std::ssize(wanted)); ++place)
      ideal += gain_at(place);
    const std::vector<ScoredTarget> found = best.of(source);
    for (Count place = 0; place < std::ssize(found); ++place) {
      if (!std::ranges::binary_search(wanted, found[place].place.row)) continue;
      recall += ratio(1, std::ssize(wanted));
      ndcg += gain_at(place) / ideal;
    }
  }
  const std::vector<double> sums =
      data.ranks.summed({static_cast<double>(sources.size()), recall, ndcg});
  scores.recall[cutoff] = sums[1] / sums[0];
  scores.ndcg[cutoff] = sums[2] / sums[0];
}

// Collective. `offer` is called only if the metric recommends.
SplitScores link_scores(const TaskData& data, Split split, const Outputs& outputs,
                        const Metric& chosen, const std::function<void(BestTargets&)>& offer) {
  std::vector<RankedEntry> entries;
  std::vector<double> sums(4);  // The number and the loss of the negatives, and then of the links.
  for (const LocalId pair : scored_rows(data.examples(), split)) {
    const float score = outputs.logits[outputs.row_of(pair)];
    const bool linked = data.examples().labels[pair] == is_link;
    entries.push_back(ranked_entry(0, score, linked));
    sums[linked ? 2 : 0] += 1;
    sums[linked ? 3 : 1] += BinaryLoss(score, linked ? 1 : 0, 1).loss;
  }
  sums = data.ranks.summed(std::move(sums));
  SplitScores scores{std::llround(sums[2])};
  if (scores.nodes == 0) return scores;
  scores.loss = sums[1] / std::max(sums[0], 1.0) + sums[3] / sums[2];
  for (const Metric& metric : reported_metrics(TaskKind::links, chosen)) {
    if (metric.by_cutoff == &LinkScores::hits) scores.links.hits[metric.cutoff] = 0;
  }
  rank_links(data.ranks, std::move(entries), scores);
  if (chosen.recommends) add_recommendations(data, split, chosen.cutoff, offer, scores.links);
  return scores;
}

class Links final : public Task {
 public:
  [[nodiscard]] Metric default_metric(const DatasetSummary& /*dataset*/) const override {
    return find_metric("roc-auc");
  }

  [[nodiscard]] std::vector<std::string> loss_names() const override { return {"bce", "bpr"}; }

  [[nodiscard]] const char* baseline_name(const DatasetSummary& dataset) const override {
    return dataset.task.is_bipartite() ? "the target's popularity" : "common neighbours";
  }

  [[nodiscard]] bool scores_logits(bool /*ranked*/) const override { return true; }

  [[nodiscard]] PredictionColumns columns(const Model& /*model*/,
                                          const TableForm& /*form*/) const override {
    return {"score", 1,
            [](const Outputs& outputs, Count row) { return fmt::to_string(outputs.logits[row]); }};
  }

  [[nodiscard]] Loss loss(Device& device, const TaskData& data, const LossRows& rows,
                          const LossOptions& options) const override {
    const PairGraph& pairs = *rows.pairs;
    std::vector<float> shares = weights_of(data.ranks, data.graph, pairs.listed(), {});
    Floats weights;
    data.ranks.together([&] { weights = device.floats(std::move(shares)); });
    return [=, &device, &pairs, &hidden = *rows.hidden, pairwise = options.name == "bpr"](
               MatrixId /*none*/, const FloatRange& sum) {
      if (hidden.share > 0)
        device.upload(weights, weights_of(data.ranks, data.graph, pairs.listed(), hidden));
      device.submit(
          op::LinkLoss{{pairs.scores(), weights, pairs.negatives(), pairs.drawn(), pairwise}, sum});
    };
  }

  [[nodiscard]] SplitScores score(const TaskData& data, Split split, const Outputs& outputs,
                                  const ScoreDetail& detail) const override {
    return link_scores(data, split, outputs, detail.metric, [&](BestTargets& best) {
      best.offer_all(data.ranks, outputs.embeddings, outputs.width);
    });
  }

  [[nodiscard]] SplitScores baseline(const TaskData& data, Split split,
                                     const ScoreDetail& detail) const override {
    const bool bipartite = data.dataset.task.is_bipartite();
    const std::vector<LocalId> listed = scored_rows(data.examples(), split);
    const std::vector<float> scores = plain_scores(data.ranks, data.graph, bipartite, listed);
    return link_scores(
        data, split, {.columns = 1, .logits = scores, .listed = &listed}, detail.metric,
        [&](BestTargets& best) { offer_plain_scores(data.ranks, data.graph, bipartite, best); });
  }
};

}  // namespace

const Task& links_task() {
  static const Links task;
  return task;
}

}  // namespace halognn
