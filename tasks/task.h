// What a model's outputs mean: how they are learnt, scored and written down. Each task is one file.
#pragma once

#include <functional>
#include <span>

#include "device/device.h"
#include "model/files/model_file.h"
#include "tasks/class_balance.h"
#include "tasks/metrics.h"

namespace halognn {

// Sets this rank's share of a split's loss, and replaces the logits by its gradient.
using Loss = std::function<void(MatrixId logits, const FloatRange& loss)>;

// A pass's results for this rank's vertices.
struct Outputs {
  Count columns = 0;
  std::span<const std::int64_t> best;    // Each row's largest column.
  std::span<const float> probabilities;  // That column's share of a softmax.
  std::span<const float> logits;         // Row-major, and empty unless the task has asked for them.
  // Those that have rows, in ascending order. It is null if all have.
  const std::vector<LocalId>* vertices = nullptr;

  [[nodiscard]] Count row_of(Count vertex) const {
    return vertices == nullptr ? vertex
                               : std::ranges::lower_bound(*vertices, vertex) - vertices->begin();
  }
  [[nodiscard]] std::span<const float> logits_of(Count row) const {
    return logits.empty() ? logits : logits.subspan(row * columns, columns);
  }
};

// What a loss is taken over.
struct LossRows {
  Split split;
  std::vector<LocalId> vertices;  // One for each row of the logits. They hold the whole split.
  Count columns = 0;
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
  [[nodiscard]] virtual const Metric& default_metric(const DatasetSummary& dataset) const = 0;
  // Whether score() reads the logits.
  [[nodiscard]] virtual bool scores_logits(bool ranked) const = 0;
  // The model must outlive the result.
  [[nodiscard]] virtual PredictionColumns columns(const Model& model,
                                                  const TableForm& form) const = 0;

  // The rest are collective.

  [[nodiscard]] virtual std::optional<Count> positive_class(Communicator& ranks,
                                                            const DatasetSummary& dataset,
                                                            const NodeData& nodes) const = 0;
  [[nodiscard]] virtual Loss loss(Device& device, Communicator& ranks, const NodeData& nodes,
                                  const LossRows& rows, const ClassWeights& weights) const = 0;
  // Only `ranked` scores have the areas under curves, which are slow to find.
  [[nodiscard]] virtual SplitScores score(Communicator& ranks, const NodeData& nodes, Split split,
                                          const Outputs& outputs, bool ranked) const = 0;
};

// The share that one of a node's logits has of their softmax.
double class_probability(std::span<const float> logits, Count which);

const Task& single_label_task();
const Task& multi_label_task();

const Task& task_of(const DatasetSummary& dataset);
const Task& task_of(const Model& model);

}  // namespace halognn
