// Each node has a yes, a no or nothing for each of several labels. The loss is PyTorch's
// BCEWithLogitsLoss, with its `pos_weight`. A label is predicted where its logit is positive.
#include <fmt/ranges.h>

#include <cmath>

#include "base/error.h"
#include "tasks/class_scores.h"
#include "tasks/task.h"

namespace halognn {
namespace {

// No label may hold it, so that a list of labels has one reading.
std::string separator_for(const std::vector<std::string>& labels) {
  for (const char* separator : {";", "|", ",", "\t"}) {
    if (std::ranges::none_of(labels,
                             [&](const std::string& label) { return contains(label, separator); }))
      return separator;
  }
  throw InputError("the model's labels hold every mark that could separate them; rename some");
}

class MultiLabel final : public Task {
 public:
  [[nodiscard]] Metric default_metric(const DatasetSummary& /*dataset*/) const override {
    return find_metric("f1-micro");
  }

  [[nodiscard]] const char* baseline_name(const DatasetSummary& /*dataset*/) const override {
    return "each label's commoner answer";
  }

  [[nodiscard]] bool scores_logits(bool /*ranked*/) const override { return true; }

  [[nodiscard]] PredictionColumns columns(const Model& model,
                                          const TableForm& form) const override {
    const std::vector<std::string>& names = model.class_names;
    std::string header = "prediction";
    for (const std::string& name : names) header += ',' + form.cell("probability_" + name);
    const auto cells = [&names, form, separator = separator_for(names)](const Outputs& outputs,
                                                                        Count row) {
      std::vector<std::string_view> labels;
      std::string probabilities;
      for (std::size_t at = 0; at < names.size(); ++at) {
        const double logit = outputs.logits_of(row)[at];
        const double probability = 1 / (1 + std::exp(-logit));
        if (form.threshold ? probability >= *form.threshold : logit > 0)
          labels.emplace_back(names[at]);
        probabilities += fmt::format(",{:.6f}", probability);
      }
      return form.cell(fmt::to_string(fmt::join(labels, separator))) + probabilities;
    };
    return {header, std::ssize(names), cells};
  }

  [[nodiscard]] Loss loss(Device& device, const TaskData& data, const LossRows& rows,
                          const LossOptions& options) const override {
    Communicator& ranks = data.ranks;
    const NodeData& nodes = data.examples();
    const Count columns = rows.columns;
    // A balanced label's yeses together weigh as much as its noes.
    const std::vector<float> weights = resolve_weights(
        ranks, nodes, columns, options.class_weights,
        [](Count with, Count without, Count /*labels*/) { return ratio(without, with); });
    const auto [with, without] = balance_of(ranks, nodes, rows.split, columns);
    const Count known =
        std::reduce(with.begin(), with.end()) + std::reduce(without.begin(), without.end());
    Matrix answers;
    Floats placed_weights;
    ranks.together([&] {
      const Count size = std::ssize(rows.examples);
      std::vector<float> own(size * columns, -1);
      for (Count row = 0; row < size; ++row) {
        if (!nodes.is_in(rows.split, rows.examples[row])) continue;
        for (Count at = 0; at < columns; ++at) {
          if (const Answer answer = nodes.answer(rows.examples[row], at); answer != Answer::unknown)
            own[row * columns + at] = answer == Answer::yes ? 1 : 0;
        }
      }
      answers = device.zero_matrix(size, columns);
      device.upload(answers, own);
      placed_weights = device.floats(weights);
    });
    return [=, &device, scale = static_cast<float>(ratio(1, known))](MatrixId logits,
                                                                     const FloatRange& sum) {
      device.submit(op::BinaryCrossEntropy{logits, answers, placed_weights, scale, sum});
    };
  }

  [[nodiscard]] SplitScores score(const TaskData& data, Split split, const Outputs& outputs,
                                  const ScoreDetail& detail) const override {
    const NodeData& nodes = data.examples();
    const std::vector<LocalId> rows = scored_rows(nodes, split);
    std::vector<std::span<const float>> logits;
    logits.reserve(rows.size());
    for (const Count vertex : rows) logits.push_back(outputs.logits_of(outputs.row_of(vertex)));
    const auto entry = [&](Count place, Count column) {
      const Answer answer = nodes.answer(rows[place], column);
      return answer == Answer::unknown
                 ? std::nullopt
                 : ScoreAndTruth({logits[place][column], answer == Answer::yes});
    };
    const auto count = [&](Count place, SplitScores& scores) {
      bool all_right = true;
      for (Count column = 0; column < outputs.columns; ++column) {
        const ScoreAndTruth known = entry(place, column);
        if (!known) continue;
        const auto [logit, has] = *known;
        ClassScores& own = scores.classes[column];
        if (has) ++own.nodes;
        if (logit > 0) ++own.predicted;
        if (has && logit > 0) ++own.correct;
        all_right &= has == (logit > 0);
      }
      if (all_right) ++scores.correct;
    };
    SplitScores scores = counted(data.ranks, std::ssize(rows), outputs.columns, count);
    scores.multi_label = true;
    if (detail.ranked) add_areas(data.ranks, std::ssize(rows), entry, scores);
    return scores;
  }

  [[nodiscard]] SplitScores baseline(const TaskData& data, Split split,
                                     const ScoreDetail& detail) const override {
    const auto [with, without] = baseline_balance(data, split);
    const Count classes = std::ssize(with);
    std::vector<float> logits(classes);
    for (Count at = 0; at < classes; ++at) logits[at] = with[at] > without[at] ? 1 : -1;
    return score(data, split, {.columns = classes, .logits = logits, .is_constant = true}, detail);
  }
};

}  // namespace

const Task& multi_label_task() {
  static const MultiLabel task;
  return task;
}

}  // namespace halognn
