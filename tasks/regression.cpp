// Each node, or each edge, has a number or nothing for each target. The model learns the targets
// standardised, so that each counts alike, and everything that it reports is in the user's units.
#include <fmt/format.h>

#include <cmath>

#include "tasks/class_scores.h"
#include "tasks/task.h"

namespace halognn {
namespace {

// A float32's digits count from the mean, which may be far larger than the deviation.
int digits_for(const TargetScaling& scaling, Count target) {
  const double offset = std::abs(scaling.means[target]) / scaling.deviations[target];
  return static_cast<int>(std::min(9 + std::log10(1 + offset), 17.0));
}

SplitScores errors_of(const TaskData& data, Split split, const Outputs& outputs,
                      const TargetScaling& scaling) {
  const NodeData& examples = data.examples();
  const Count targets = outputs.columns;
  const std::vector<LocalId> rows = scored_rows(examples, split);
  std::vector<double> sums(2 * targets);  // Each target's absolute errors, then its squared ones.
  for (const LocalId row : rows) {
    const std::span<const float> logits = outputs.logits_of(outputs.row_of(row));
    for (Count at = 0; at < targets; ++at) {
      if (std::isnan(examples.value(row, at))) continue;
      const double error = scaling.restored(logits[at], at) - examples.value(row, at);
      sums[2 * at] += std::abs(error);
      sums[2 * at + 1] += error * error;
    }
  }
  sums = data.ranks.summed(std::move(sums));
  std::array<Count, 1> scored{std::ssize(rows)};
  data.ranks.sum(scored);
  const TargetMoments truth = moments_of(data.ranks, examples, split);
  SplitScores scores{scored[0]};
  for (Count at = 0; at < targets; ++at) {
    scores.targets.push_back(
        {std::llround(truth.counts[at]), sums[2 * at], sums[2 * at + 1], truth.squares[at]});
  }
  return scores;
}

class Regression final : public Task {
 public:
  [[nodiscard]] Metric default_metric(const DatasetSummary& /*dataset*/) const override {
    return find_metric("rmse");
  }

  [[nodiscard]] std::vector<std::string> loss_names() const override { return {"mse", "mae"}; }

  [[nodiscard]] const char* baseline_name(const DatasetSummary& dataset) const override {
    return dataset.train > 0 ? "the training mean" : "the mean";
  }

  [[nodiscard]] bool scores_logits(bool /*ranked*/) const override { return true; }

  [[nodiscard]] PredictionColumns columns(const Model& model,
                                          const TableForm& form) const override {
    const std::vector<std::string>& names = model.class_names;
    std::string header;
    for (const std::string& name : names)
      header += ',' + (names.size() == 1 ? "prediction" : form.cell("prediction_" + name));
    const auto cells = [&scaling = model.target_scaling](const Outputs& outputs, Count row) {
      std::string text;
      for (Count at = 0; at < outputs.columns; ++at)
        text += fmt::format(",{:.{}g}", scaling.restored(outputs.logits_of(row)[at], at),
                            digits_for(scaling, at));
      return text.substr(1);
    };
    return {header.substr(1), std::ssize(names), cells};
  }

  [[nodiscard]] Loss loss(Device& device, const TaskData& data, const LossRows& rows,
                          const LossOptions& options) const override {
    const NodeData& examples = data.examples();
    std::array<Count, 1> known{};
    Floats targets;
    data.ranks.together([&] {
      std::vector<float> own;
      own.reserve(rows.examples.size() * rows.columns);
      for (const LocalId row : rows.examples) {
        for (Count at = 0; at < rows.columns; ++at) {
          const double value = examples.is_in(rows.split, row) ? examples.value(row, at) : NAN;
          own.push_back(
              static_cast<float>((value - data.scaling.means[at]) / data.scaling.deviations[at]));
          known[0] += std::isnan(value) ? 0 : 1;
        }
      }
      targets = device.floats(std::move(own));
    });
    data.ranks.sum(known);
    return [=, &device, absolute = options.name == "mae"](MatrixId logits, const FloatRange& sum) {
      device.submit(
          op::TargetLoss{logits, targets, absolute, static_cast<float>(ratio(1, known[0])), sum});
    };
  }

  [[nodiscard]] SplitScores score(const TaskData& data, Split split, const Outputs& outputs,
                                  const ScoreDetail& /*detail*/) const override {
    return errors_of(data, split, outputs, data.scaling);
  }

  [[nodiscard]] SplitScores baseline(const TaskData& data, Split split,
                                     const ScoreDetail& /*detail*/) const override {
    const std::vector<float> zeros(data.dataset.classes());
    return errors_of(
        data, split, {.columns = std::ssize(zeros), .logits = zeros, .is_constant = true},
        moments_of(data.ranks, data.examples(), baseline_split(data.dataset, split)).scaling());
  }
};

}  // namespace

const Task& regression_task() {
  static const Regression task;
  return task;
}

}  // namespace halognn
