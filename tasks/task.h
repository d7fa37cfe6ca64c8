// What a model's outputs mean: how they are learnt, scored and written down. Each task is one file.
#pragma once

#include <functional>
#include <span>

#include "comm/pairs/pair_graph.h"
#include "model/files/model_file.h"
#include "tasks/class_balance.h"
#include "tasks/local_graph.h"
#include "tasks/metrics.h"

namespace halognn {

// Sets this rank's share of a split's loss, and replaces the logits by its gradient.
using Loss = std::function<void(MatrixId logits, const FloatRange& loss)>;

// A pass's results for this rank's examples, which are its vertices or its pairs.
struct Outputs {
  Count columns = 0;
  std::span<const std::int64_t> best;    // Each row's largest column.
  std::span<const float> probabilities;  // That column's share of a softmax.
  std::span<const float> logits;         // Row-major, and empty unless the task has asked for them.
  // Those that have rows, in ascending order. It is null if all have.
  const std::vector<LocalId>* listed = nullptr;
  std::span<const float> embeddings;  // A row for each vertex, if the metric recommends.
  Count width = 0;
  bool is_constant = false;  // One row serves every example.

  [[nodiscard]] Count row_of(Count example) const {
    if (is_constant) return 0;
    return listed == nullptr ? example
                             : std::ranges::lower_bound(*listed, example) - listed->begin();
  }
  [[nodiscard]] std::span<const float> logits_of(Count row) const {
    return logits.empty() ? logits : logits.subspan(row * columns, columns);
  }
};

// One rank's share of what a task learns from and is scored on.
struct TaskData {
  Communicator& ranks;
  const DatasetSummary& dataset;
  const LocalGraph& graph;
  const TargetScaling& scaling;

  [[nodiscard]] const NodeData& examples() const {
    return dataset.task.has_pairs() ? graph.pairs.data : graph.nodes;
  }
};

// What a loss is taken over.
struct LossRows {
  Split split;
  std::vector<LocalId> examples;  // One for each row of the logits. They hold the whole split.
  Count columns = 0;
  // Links need these two, which must outlive the loss.
  const PairGraph* pairs = nullptr;
  const HiddenLinks* hidden = nullptr;
};

struct LossOptions {
  std::string name;  // If it is empty, the task chooses.
  ClassWeights class_weights;
};

// What is wanted of scores, beyond what costs nothing.
struct ScoreDetail {
  Metric metric;
  bool ranked = false;  // The areas under the curves of classes, which are slow to find.
  std::optional<Count> positive_class;
};

enum class Probabilities { positive, all };

inline constexpr std::array probabilities_names{"positive", "all"};

// How the user wants predictions written.
struct TableForm {
  bool raw_ids = false;  // No text then gets an apostrophe.
  Probabilities probabilities = Probabilities::positive;
  std::optional<double> threshold;  // For the positive class, or for each of several labels.

  [[nodiscard]] std::string cell(std::string_view text) const;
};

// The part of a table of predictions that follows the ids.
struct PredictionColumns {
  std::string header;
  Count numbers = 0;  // How many columns come from the logits. Without any, they are not needed.
  std::function<std::string(const Outputs&, Count row)> cells;
};

class Task {
 public:
  virtual ~Task() = default;

  // The metric that picks the best epoch, unless the user names one.
  [[nodiscard]] virtual Metric default_metric(const DatasetSummary& dataset) const = 0;
  // Those that --loss may name.
  [[nodiscard]] virtual std::vector<std::string> loss_names() const { return {}; }
  [[nodiscard]] virtual const char* baseline_name(const DatasetSummary& dataset) const = 0;
  // Whether score() reads the logits.
  [[nodiscard]] virtual bool scores_logits(bool ranked) const = 0;
  // The model must outlive the result.
  [[nodiscard]] virtual PredictionColumns columns(const Model& model,
                                                  const TableForm& form) const = 0;

  // The rest are collective.

  [[nodiscard]] virtual std::optional<Count> positive_class(const TaskData& /*data*/) const {
    return std::nullopt;
  }
  [[nodiscard]] virtual Loss loss(Device& device, const TaskData& data, const LossRows& rows,
                                  const LossOptions& options) const = 0;
  [[nodiscard]] virtual SplitScores score(const TaskData& data, Split split, const Outputs& outputs,
                                          const ScoreDetail& detail) const = 0;
  // The scores of an answer that needs no model.
  [[nodiscard]] virtual SplitScores baseline(const TaskData& data, Split split,
                                             const ScoreDetail& detail) const = 0;
};

// The split that a baseline learns from: the training one, or else the one that is `scored`.
inline Split baseline_split(const DatasetSummary& dataset, Split scored) {
  return dataset.train > 0 ? Split::train : scored;
}
// Collective. The classes of that split.
ClassBalance baseline_balance(const TaskData& data, Split scored);

// The share that one of a node's logits has of their softmax.
double class_probability(std::span<const float> logits, Count which);

const Task& single_label_task();
const Task& multi_label_task();
const Task& regression_task();
const Task& links_task();

const Task& task_of(const DatasetSummary& dataset);
const Task& task_of(const Model& model);

}  // namespace halognn
