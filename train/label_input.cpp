#include "train/label_input.h"

#include <cmath>

namespace halognn {
namespace {

// In the earliest files, a training node may be held out too.
bool may_be_shown(const NodeData& nodes, Count row) {
  return nodes.is_in(Split::train, row) && !nodes.is_in(Split::valid, row) &&
         !nodes.is_in(Split::test, row) && nodes.labels[row] != unlabelled;
}

float label_entry(const NodeData& nodes, const TargetScaling& scaling, Count row, Count column) {
  if (nodes.value_columns > 0) {
    const double value =
        (nodes.value(row, column) - scaling.means[column]) / scaling.deviations[column];
    return std::isnan(value) ? 0 : static_cast<float>(value);
  }
  const bool has = nodes.label_columns > 0 ? nodes.answer(row, column) == Answer::yes
                                           : nodes.labels[row] == column;
  return has ? 1 : 0;
}

std::vector<float> label_rows(const NodeData& nodes, Count outputs, const TargetScaling& scaling) {
  std::vector<float> rows(nodes.size() * (outputs + 1));
  for (Count row = 0; row < nodes.size(); ++row) {
    if (!may_be_shown(nodes, row)) continue;
    for (Count column = 0; column <= outputs; ++column)
      rows[row * (outputs + 1) + column] =
          column < outputs ? label_entry(nodes, scaling, row, column) : 1;
  }
  return rows;
}

}  // namespace

LabelInput::LabelInput(const PlacedGraph& graph, Count outputs, const TargetScaling& scaling)
    : graph_(graph),
      all_(graph.device().dense_matrix(graph.nodes().size(), outputs + 1,
                                       label_rows(graph.nodes(), outputs, scaling))),
      shown_(graph.device().zero_matrix(graph.nodes().size(), outputs + 1)),
      factors_(graph.device().floats(std::vector<float>(graph.nodes().size()))) {}

void LabelInput::show(const std::vector<float>& factors) {
  graph_.device().upload(factors_, factors);
  graph_.device().submit(op::ScaleRows{all_, factors_, {}, shown_});
}

void LabelInput::show_all() { show(std::vector<float>(graph_.nodes().size(), 1)); }

const LocalGraph& LabelInput::show_some(float share, std::uint64_t key) {
  const NodeData& nodes = graph_.nodes();
  if (marked_.nodes.size() == 0) marked_.nodes = nodes;
  marked_.nodes.splits = nodes.splits;
  std::vector<float> factors(nodes.size());
  for (Count row = 0; row < nodes.size(); ++row) {
    if (!nodes.is_in(Split::train, row)) continue;
    if (Random(derive_key(key, graph_.dataset_rows()[row])).uniform() < share) {
      factors[row] = 1;
    } else {
      marked_.nodes.add_to(Split::asked, row);
    }
  }
  show(factors);
  return marked_;
}

}  // namespace halognn
