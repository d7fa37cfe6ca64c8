#include "datasets/labels.h"

#include <cmath>
#include <set>

#include "base/error.h"
#include "base/memory_budget.h"

namespace halognn {
namespace {

bool means_no_label(double value) { return std::isnan(value) || value == unlabelled; }

// Returns the number of classes.
Count set_classes(NodeData& nodes, std::span<const double> values, const PlaceOfRow& place_of,
                  const Notify& notify) {
  std::set<std::int32_t> occurring;
  for (Count row = 0; row < nodes.size(); ++row) {
    const double value = values[row];
    if (means_no_label(value)) continue;
    if (value < 0 || value >= max_classes || value != std::trunc(value)) {
      throw InputError("{}: {} is not a class; use 0 to {}, and -1 or NaN for no label",
                       place_of(row), value, max_classes - 1);
    }
    occurring.insert(nodes.labels[row] = static_cast<std::int32_t>(value));
  }
  const Count classes = occurring.empty() ? 0 : *occurring.rbegin() + 1;
  if (2 * std::ssize(occurring) < classes) {
    notify(fmt::format(
        "warning: the labels go up to class {}, but only {} occur; if that means no label, use -1 "
        "in a signed type",
        classes - 1, occurring.size()));
  }
  return classes;
}

void set_answers(NodeData& nodes, std::span<const double> values, const PlaceOfRow& place_of) {
  for (Count at = 0; at < std::ssize(values); ++at) {
    if (means_no_label(values[at])) continue;
    const Count row = at / nodes.tasks;
    if (values[at] != 0 && values[at] != 1) {
      throw InputError("{}, label {}: {} is not 0 or 1; several labels a node must each be one",
                       place_of(row), at % nodes.tasks, values[at]);
    }
    nodes.set_answer(row, at % nodes.tasks, values[at] == 1);
  }
}

}  // namespace

void start_tasks(NodeData& nodes, Count tasks, const std::string& origin) {
  if (tasks < 1 || tasks > max_classes) {
    throw InputError("{} has {} labels a node; give from 1 to {}", origin, tasks, max_classes);
  }
  require_memory(nodes.size(), tasks, fmt::format("{}: {} labels a node", origin, tasks),
                 "keep fewer");
  nodes.tasks = tasks;
  nodes.answers.assign(nodes.size() * tasks, static_cast<std::uint8_t>(Answer::unknown));
}

void set_labels(Dataset& dataset, std::span<const double> values, Count columns,
                const PlaceOfRow& place_of, const Notify& notify) {
  NodeData& nodes = dataset.nodes;
  if (columns == 1) {
    dataset.class_names = numbered_names(set_classes(nodes, values, place_of, notify));
    return;
  }
  start_tasks(nodes, columns, place_of(0));
  set_answers(nodes, values, place_of);
  collapse_one_hot(nodes, notify);
  dataset.class_names = numbered_names(columns);
}

void set_labels(Dataset& dataset, const NpyArray& array, const Notify& notify) {
  const std::vector<Count>& shape = array.shape();
  if (shape.empty() || shape.size() > 2 || shape[0] != dataset.nodes.size()) {
    throw InputError("{} has shape {}; give a class, or a row of 0 and 1, for each of the {} nodes",
                     array.origin(), array.shape_text(), dataset.nodes.size());
  }
  set_labels(
      dataset, array.doubles(), shape.size() == 2 ? shape[1] : 1,
      [&](Count row) { return fmt::format("{}, row {}", array.origin(), row); }, notify);
}

void collapse_one_hot(NodeData& nodes, const Notify& notify) {
  std::vector<std::int32_t> classes = nodes.labels;
  for (Count row = 0; row < nodes.size(); ++row) {
    if (classes[row] == unlabelled) continue;
    Count noes = 0;
    Count yeses = 0;
    for (std::int32_t task = 0; task < nodes.tasks; ++task) {
      if (nodes.answer(row, task) == Answer::no) ++noes;
      if (nodes.answer(row, task) != Answer::yes) continue;
      ++yeses;
      classes[row] = task;
    }
    if (yeses != 1 || noes != nodes.tasks - 1) return;
  }
  notify("every labelled node has exactly one of the labels, so they are taken as classes");
  nodes.labels = std::move(classes);
  nodes.tasks = 0;
  nodes.answers = {};
}

}  // namespace halognn
