#include "tasks/class_balance.h"

#include "graph/profile.h"

namespace halognn {

ClassBalance balance_of(Communicator& ranks, const NodeData& nodes, Split split, Count classes) {
  ClassBalance balance{count_classes(nodes, split, classes), std::vector<Count>(classes)};
  const Count members = nodes.count_in(split);
  for (Count at = 0; at < classes && nodes.label_columns == 0; ++at)
    balance.without[at] = members - balance.with[at];
  for (Count row = 0; row < nodes.size(); ++row) {
    for (Count at = 0; at < nodes.label_columns && nodes.is_in(split, row); ++at) {
      if (nodes.answer(row, at) == Answer::no) ++balance.without[at];
    }
  }
  ranks.sum(balance.with);
  ranks.sum(balance.without);
  return balance;
}

std::vector<float> resolve_weights(Communicator& ranks, const NodeData& nodes, Count classes,
                                   const ClassWeights& weights,
                                   double (*balanced)(Count with, Count without, Count occurring)) {
  if (!weights.listed.empty()) return weights.listed;
  std::vector<float> resolved(classes, 1);
  if (!weights.balanced) return resolved;
  const auto [with, without] = balance_of(ranks, nodes, Split::train, classes);
  const Count occurring = classes - std::ranges::count(with, 0);
  for (Count at = 0; at < classes; ++at) {
    if (with[at] > 0 && without[at] > 0)
      resolved[at] = static_cast<float>(balanced(with[at], without[at], occurring));
  }
  return resolved;
}

}  // namespace halognn
