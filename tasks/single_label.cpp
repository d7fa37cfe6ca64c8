// Each node, or each edge, has one class. The loss is PyTorch's CrossEntropyLoss, with its
// `weight`.
#include <fmt/format.h>

#include <cmath>

#include "base/text.h"
#include "tasks/class_scores.h"
#include "tasks/task.h"

namespace halognn {
namespace {

// A class is ranked by its log odds, which keep apart what its probability would round to 1.
class LogOdds {
 public:
  LogOdds() = default;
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
  Count best_ = 0;
  double runner_up_ = std::numeric_limits<float>::lowest();
  double others_ = 0;  // Of exp(logit - runner_up_), without the best.
};

class SingleLabel final : public Task {
 public:
  // Where one class has most nodes, always answering it is nearly as accurate as any model.
  [[nodiscard]] Metric default_metric(const DatasetSummary& dataset) const override {
    if (!dataset.profile || dataset.train == 0) return find_metric("accuracy");
    const ClassCounts& counts = dataset.profile->classes;
    const bool is_lopsided = 5 * std::ranges::max(counts.train) >= 4 * dataset.train;
    const bool can_rank = std::ranges::max(counts.valid) < dataset.valid;
    return find_metric(is_lopsided && can_rank ? "roc-auc" : "accuracy");
  }

  [[nodiscard]] const char* baseline_name(const DatasetSummary& /*dataset*/) const override {
    return "the commonest class";
  }

  [[nodiscard]] bool scores_logits(bool ranked) const override { return ranked; }

  [[nodiscard]] PredictionColumns columns(const Model& model,
                                          const TableForm& form) const override {
    const std::optional<Count> positive = positive_class_of(model);
    std::vector<Count> listed;
    std::string header = "prediction,probability";
    for (Count at = 0; at < std::ssize(model.class_names); ++at) {
      if (form.probabilities != Probabilities::all && at != positive) continue;
      listed.push_back(at);
      header += ',' + form.cell("probability_" + model.class_names[at]);
    }
    const auto cells = [&model, form, listed, positive](const Outputs& outputs, Count row) {
      const std::span<const float> logits = outputs.logits_of(row);
      const Count best = outputs.best[row];
      const double scale = listed.empty() ? 0 : class_probability(logits, best);
      const auto probability_of = [&](Count which) {
        return scale * std::exp(double{logits[which]} - logits[best]);
      };
      Count predicted = best;
      if (form.threshold)
        predicted = probability_of(*positive) >= *form.threshold ? *positive : 1 - *positive;
      std::string text =
          fmt::format("{},{:.6f}", form.cell(model.class_names[predicted]),
                      form.threshold ? probability_of(predicted) : outputs.probabilities[row]);
      // Small probabilities keep their digits, so that they can be ranked.
      for (const Count which : listed) text += fmt::format(",{:.9g}", probability_of(which));
      return text;
    };
    return {header, std::ssize(listed), cells};
  }

  // Of two classes it is 1 beside 0 or -1, true beside false, or else the rarer in training.
  [[nodiscard]] std::optional<Count> positive_class(const TaskData& data) const override {
    const DatasetSummary& dataset = data.dataset;
    if (dataset.classes() != 2) return std::nullopt;
    const std::vector<Count> training =
        balance_of(data.ranks, data.examples(), Split::train, 2).with;
    return is_one_of(dataset.class_names[1], {"1", "true"}) || training[1] <= training[0] ? 1 : 0;
  }

  [[nodiscard]] Loss loss(Device& device, const TaskData& data, const LossRows& rows,
                          const LossOptions& options) const override {
    Communicator& ranks = data.ranks;
    const NodeData& nodes = data.examples();
    const Count columns = rows.columns;
    // As in scikit-learn, balanced classes each get an equal share of the loss.
    const std::vector<float> weights = resolve_weights(
        ranks, nodes, columns, options.class_weights, [](Count with, Count without, Count classes) {
          return ratio(with + without, classes * with);
        });
    const std::vector<Count> counts = balance_of(ranks, nodes, rows.split, columns).with;
    double total = 0;
    for (Count at = 0; at < columns; ++at) total += weights[at] * static_cast<double>(counts[at]);
    const auto scale = static_cast<float>(total > 0 ? 1 / total : 0);
    Integers labels;
    Floats placed_weights;
    ranks.together([&] {
      std::vector<std::int64_t> own;
      own.reserve(rows.examples.size());
      for (const LocalId vertex : rows.examples)
        own.push_back(nodes.is_in(rows.split, vertex) ? nodes.labels[vertex] : unlabelled);
      labels = device.integers(std::move(own));
      placed_weights = device.floats(weights);
    });
    return [=, &device](MatrixId logits, const FloatRange& sum) {
      device.submit(op::CrossEntropy{logits, labels, placed_weights, scale, sum});
    };
  }

  [[nodiscard]] SplitScores score(const TaskData& data, Split split, const Outputs& outputs,
                                  const ScoreDetail& detail) const override {
    const NodeData& nodes = data.examples();
    const std::vector<LocalId> rows = scored_rows(nodes, split);
    std::vector<LogOdds> odds(detail.ranked ? rows.size() : 0);
    SplitScores scores =
        counted(data.ranks, std::ssize(rows), outputs.columns, [&](Count place, SplitScores& own) {
          const Count row = outputs.row_of(rows[place]);
          const Count label = nodes.labels[rows[place]];
          const Count right = outputs.best[row] == label ? 1 : 0;
          ++own.classes[label].nodes;
          ++own.classes[outputs.best[row]].predicted;
          own.classes[label].correct += right;
          own.correct += right;
          if (detail.ranked) odds[place] = LogOdds(outputs.logits_of(row));
        });
    const auto entry = [&](Count place, Count column) {
      return ScoreAndTruth({odds[place](column), nodes.labels[rows[place]] == column});
    };
    if (detail.ranked) add_areas(data.ranks, std::ssize(rows), entry, scores);
    scores.positive = detail.positive_class;
    return scores;
  }

  [[nodiscard]] SplitScores baseline(const TaskData& data, Split split,
                                     const ScoreDetail& detail) const override {
    const std::vector<Count> with = baseline_balance(data, split).with;
    const Count classes = std::ssize(with);
    std::vector<float> logits(classes);
    const std::array best{std::ranges::max_element(with) - with.begin()};
    logits[best[0]] = 1;
    return score(data, split,
                 {.columns = classes, .best = best, .logits = logits, .is_constant = true}, detail);
  }
};

}  // namespace

double class_probability(std::span<const float> logits, Count which) {
  double sum = 0;
  for (const double logit : logits) sum += std::exp(logit - logits[which]);
  return 1 / sum;
}

const Task& single_label_task() {
  static const SingleLabel task;
  return task;
}

}  // namespace halognn
