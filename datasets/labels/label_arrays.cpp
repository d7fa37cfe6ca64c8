#include "datasets/labels/label_arrays.h"

#include <cmath>
#include <unordered_map>

#include "base/error.h"
#include "base/memory/budget.h"
#include "datasets/labels/classes.h"
#include "datasets/labels/targets.h"

namespace halognn {
namespace {

constexpr const char* labels_origin = "the list of labels";

void set_numbered_classes(Dataset& dataset, const LabelMatrix& labels, const LabelOptions& options,
                          const Notify& notify) {
  ClassReader classes(labels_origin, LabelSource::array, options);
  std::unordered_map<double, std::int32_t> numbers;
  Count row = 0;
  labels.values([&](const std::vector<double>& values) {
    for (const double value : values) {
      // Past the limit, the reader refuses them all.
      if (!std::isnan(value) && std::ssize(numbers) <= max_classes + 1) {
        const auto [known, fresh] = numbers.try_emplace(value);
        if (fresh)
          known->second =
              classes.number_of(fmt::to_string(value), [&] { return labels.place_of(row); });
        dataset.nodes.labels[row] = known->second;
      }
      ++row;
    }
  });
  dataset.class_names = classes.set_classes(dataset.nodes.labels, notify);
}

void set_answers(NodeData& nodes, const LabelMatrix& labels) {
  bool has_zeros = false;
  labels.values([&](const std::vector<double>& values) {
    has_zeros = has_zeros || std::ranges::count(values, 0) > 0;
  });
  // Without zeros, -1 is the other answer.
  const double no = has_zeros ? 0 : -1;
  Count at = 0;
  labels.values([&](const std::vector<double>& values) {
    for (const double value : values) {
      const Count row = at / nodes.label_columns;
      const Count column = at++ % nodes.label_columns;
      if (value == no || value == 1) {
        nodes.set_answer(row, column, value == 1);
      } else if (!std::isnan(value) && value != -1 && value != -100) {
        throw InputError(
            "{}, label {}: {} is not 0 or 1, as each of several labels a node must be; correct it, "
            "or pass --task regression for numbers to predict",
            labels.place_of(row), column, value);
      }
    }
  });
}

bool are_targets(const LabelMatrix& labels, const LabelOptions& options) {
  FractionCount count;
  labels.values([&](const std::vector<double>& values) {
    for (const double value : values) count.see(value);
  });
  return count.says_targets(options);
}

void set_numbered_targets(Dataset& dataset, const LabelMatrix& labels,
                          const LabelOptions& options) {
  if (labels.columns < 1 || labels.columns > max_classes)
    throw InputError("{} has {} targets; give from 1 to {}", labels.place_of(0), labels.columns,
                     max_classes);
  require_memory(dataset.nodes.size(), labels.columns * Count{sizeof(double)},
                 fmt::format("{} targets a node", labels.columns), "keep fewer");
  std::vector<double> targets;
  targets.reserve(dataset.nodes.size() * labels.columns);
  const Place place = [&] { return labels.place_of(std::ssize(targets) / labels.columns); };
  labels.values([&](const std::vector<double>& values) {
    for (const double value : values) targets.push_back(checked_target(value, options, place));
  });
  set_targets(dataset, std::move(targets), numbered_names(labels.columns));
}

}  // namespace

void start_label_columns(NodeData& nodes, Count columns, const std::string& origin) {
  if (columns < 1 || columns > max_classes) {
    throw InputError("{} has {} labels a node; give from 1 to {}", origin, columns, max_classes);
  }
  require_memory(nodes.size(), columns, fmt::format("{}: {} labels a node", origin, columns),
                 "keep fewer");
  nodes.label_columns = columns;
  nodes.answers.assign(nodes.size() * columns, static_cast<std::uint8_t>(Answer::unknown));
}

void set_labels(Dataset& dataset, const LabelMatrix& labels, const LabelOptions& options,
                const Notify& notify) {
  if (options.task == TaskKind::links) return;
  if (are_targets(labels, options)) return set_numbered_targets(dataset, labels, options);
  if (labels.columns == 1) return set_numbered_classes(dataset, labels, options, notify);
  start_label_columns(dataset.nodes, labels.columns, labels.place_of(0));
  set_answers(dataset.nodes, labels);
  collapse_one_hot(dataset.nodes, options, notify);
  dataset.class_names = numbered_names(labels.columns);
}

void set_labels(Dataset& dataset, const NpyArray& array, const LabelOptions& options,
                const Notify& notify) {
  const std::vector<Count>& shape = array.shape();
  NodeData& nodes = dataset.nodes;
  if (shape.empty() || shape.size() > 2 || shape[0] != nodes.size()) {
    throw InputError("{} has shape {}; give a class, or a row of 0 and 1, for each of the {} nodes",
                     array.origin(), array.shape_text(), nodes.size());
  }
  const auto place_of = [&](Count row) { return fmt::format("{}, row {}", array.origin(), row); };
  if (!array.is_text()) {
    return set_labels(dataset, {array.double_blocks(), shape.size() == 2 ? shape[1] : 1, place_of},
                      options, notify);
  }
  if (options.task == TaskKind::regression)
    throw InputError("{} holds text, and targets are numbers; save them as floats", array.origin());
  array.require_one_each(nodes.size(), "class", "nodes");
  ClassReader classes(labels_origin, LabelSource::array, options);
  Count row = 0;
  array.text_blocks()([&](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      nodes.labels[row] = classes.number_of(text, [&] { return place_of(row); });
      ++row;
    }
  });
  dataset.class_names = classes.set_classes(nodes.labels, notify);
}

void collapse_one_hot(NodeData& nodes, const LabelOptions& options, const Notify& notify) {
  std::vector<std::int32_t> classes(nodes.size(), unlabelled);
  Count without = 0;
  for (Count row = 0; row < nodes.size(); ++row) {
    if (nodes.labels[row] == unlabelled) continue;
    for (std::int32_t column = 0; column < nodes.label_columns; ++column) {
      const Answer answer = nodes.answer(row, column);
      if (answer == Answer::no) continue;
      if (answer == Answer::unknown || classes[row] != unlabelled) return;
      classes[row] = column;
    }
    without += classes[row] == unlabelled ? 1 : 0;
  }
  if (without > 0 && (options.as_given || nodes.label_columns == 1)) return;
  notify(without == 0
             ? "every labelled node has exactly one of the labels, so they are taken as classes"
             : fmt::format("the labels are one-hot, so they are taken as classes, and {} rows of "
                           "zeros as no label; with --labels-as-given those are answers too",
                           without));
  nodes.labels = std::move(classes);
  nodes.label_columns = 0;
  nodes.answers = {};
}

}  // namespace halognn
