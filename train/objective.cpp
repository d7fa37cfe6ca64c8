#include "train/objective.h"

#include "graph/profile.h"

namespace halognn {

ClassBalance balance_of(Communicator& ranks, const NodeData& nodes, Split split, Count classes) {
  ClassBalance balance{count_classes(nodes, split, classes), std::vector<Count>(classes)};
  const Count members = nodes.count_in(split);
  for (Count at = 0; at < classes && nodes.label_columns == 0; ++at)
    balance.without[at] = members - balance.with[at];
  for (Count row = 0; row < nodes.size(); ++row) {
    for (Count task = 0; task < nodes.label_columns && nodes.is_in(split, row); ++task) {
      if (nodes.answer(row, task) == Answer::no) ++balance.without[task];
    }
  }
  ranks.sum(balance.with);
  ranks.sum(balance.without);
  return balance;
}

std::vector<float> resolve_weights(const ClassWeights& weights, const ClassBalance& training,
                                   bool multi_label) {
  const Count classes = std::ssize(training.with);
  if (!weights.listed.empty()) return weights.listed;
  std::vector<float> resolved(classes, 1);
  const Count occurring = classes - std::ranges::count(training.with, 0);
  for (Count at = 0; at < classes && weights.balanced; ++at) {
    const Count with = training.with[at];
    const Count without = training.without[at];
    if (with == 0 || without == 0) continue;
    resolved[at] = static_cast<float>(multi_label ? ratio(without, with)
                                                  : ratio(with + without, occurring * with));
  }
  return resolved;
}

Objective::Objective(Device& device, const NodeData& nodes, Split split,
                     const ClassBalance& balance, const std::vector<float>& weights)
    : device_(device), weights_(device.floats(weights)) {
  double total = 0;
  for (std::size_t at = 0; at < weights.size(); ++at) {
    total += nodes.label_columns > 0 ? static_cast<double>(balance.with[at] + balance.without[at])
                                     : double{weights[at]} * static_cast<double>(balance.with[at]);
  }
  scale_ = static_cast<float>(total > 0 ? 1 / total : 0);

  std::vector<std::int64_t> labels(nodes.label_columns > 0 ? 0 : nodes.size(), unlabelled);
  std::vector<float> answers(nodes.size() * nodes.label_columns, -1);
  for (Count row = 0; row < nodes.size(); ++row) {
    if (!nodes.is_in(split, row) || nodes.labels[row] == unlabelled) continue;
    if (nodes.label_columns == 0) labels[row] = nodes.labels[row];
    for (Count task = 0; task < nodes.label_columns; ++task) {
      if (const Answer answer = nodes.answer(row, task); answer != Answer::unknown)
        answers[row * nodes.label_columns + task] = answer == Answer::yes ? 1 : 0;
    }
  }
  if (nodes.label_columns == 0) {
    labels_ = device.integers(std::move(labels));
  } else {
    answers_ = device.zero_matrix(nodes.size(), nodes.label_columns);
    device.upload(answers_, answers);
  }
}

void Objective::submit(MatrixId logits, const FloatRange& loss) const {
  if (answers_.id())
    return device_.submit(op::BinaryCrossEntropy{logits, answers_, weights_, scale_, loss});
  device_.submit(op::CrossEntropy{logits, labels_, weights_, scale_, loss});
}

}  // namespace halognn
