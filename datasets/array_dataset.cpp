#include "datasets/array_dataset.h"

#include <fmt/ranges.h>

#include <unordered_map>

#include "base/error.h"
#include "datasets/array_matrices.h"

namespace halognn {
namespace {

void require_one_per_node(const NpyArray& array, Count nodes, std::string_view what) {
  if (!array.is_column() || array.size() != nodes) {
    throw InputError("{} has shape {}; give one {} for each of the {} nodes", array.origin(),
                     array.shape_text(), what, nodes);
  }
}

// Returns the number of classes.
Count read_labels(const NpyArray& array, NodeData& nodes, const Notify& notify) {
  require_one_per_node(array, nodes.size(), "class number");
  const std::vector<std::int64_t> labels = array.integers(true);
  Count classes = 0;
  for (Count row = 0; row < nodes.size(); ++row) {
    if (labels[row] < unlabelled || labels[row] >= max_classes) {
      throw InputError("{}, row {}: {} is not a class; use 0 to {}, and -1 or NaN for no label",
                       array.origin(), row, labels[row], max_classes - 1);
    }
    nodes.labels[row] = narrow<std::int32_t>(labels[row]);
    classes = std::max(classes, labels[row] + 1);
  }
  std::vector<bool> occurs(classes);
  for (const std::int32_t label : nodes.labels) {
    if (label != unlabelled) occurs[label] = true;
  }
  if (const Count used = std::count(occurs.begin(), occurs.end(), true); 2 * used < classes) {
    notify(
        fmt::format("warning: {} goes up to class {}, but only {} occur; if that means no label, "
                    "use -1 in a signed type",
                    array.origin(), classes - 1, used));
  }
  return classes;
}

std::vector<GlobalId> rows_of_mask(const NpyArray& mask, Count nodes) {
  require_one_per_node(mask, nodes, "true or false value (a single split)");
  const std::vector<std::int64_t> flags = mask.integers();
  std::vector<GlobalId> rows;
  for (Count row = 0; row < nodes; ++row) {
    if (flags[row] != 0 && flags[row] != 1) {
      throw InputError("{}, row {}: a mask holds 0 or 1, not {}; name a list of nodes *_idx",
                       mask.origin(), row, flags[row]);
    }
    if (flags[row] == 1) rows.push_back(row);
  }
  return rows;
}

void take_split(ArraySet& arrays, Split split, const std::string& name,
                const std::string& other_name, NodeData& nodes) {
  const auto list = arrays.take({name + "_idx", other_name + "_idx"});
  const auto mask =
      arrays.take({name + "_mask", other_name + "_mask", name + "_masks", other_name + "_masks"});
  if (list && mask) {
    throw InputError("{} and {} give the same split; keep one", list->origin(), mask->origin());
  }
  if (!list && !mask) return;
  const NpyArray& array = list ? *list : *mask;
  if (!array.is_column()) {
    throw InputError("{} has shape {}; give a single split, as a one-dimensional array",
                     array.origin(), array.shape_text());
  }
  const bool is_mask = mask || array.is_boolean();
  for (const GlobalId row : is_mask ? rows_of_mask(array, nodes.size()) : array.integers()) {
    if (row < 0 || row >= nodes.size()) {
      throw InputError("{}: there is no node {} among {}; number nodes from 0", array.origin(), row,
                       nodes.size());
    }
    if (nodes.is_in(split, row)) {
      throw InputError("{} lists node {} twice; list each once, or save a mask as booleans",
                       array.origin(), row);
    }
    if (nodes.labels[row] == unlabelled) {
      throw InputError("{}: node {} has no label; give it one in y.npy, or leave it out",
                       array.origin(), row);
    }
    nodes.add_to(split, row);
  }
}

void take_splits(ArraySet& arrays, NodeData& nodes, const Notify& notify) {
  take_split(arrays, Split::train, "train", "training", nodes);
  take_split(arrays, Split::valid, "valid", "val", nodes);
  take_split(arrays, Split::test, "test", "testing", nodes);
  const auto shared =
      std::ranges::count_if(nodes.splits, [](auto bits) { return bits & (bits - 1); });
  if (shared > 0) {
    notify(
        fmt::format("warning: {} nodes are in more than one split, which inflates scores", shared));
  }
}

// Names tell rows of the predictions apart, so they must differ.
std::vector<std::string> distinct_names(const NpyArray& array) {
  std::vector<std::string> names = array.texts();
  std::unordered_map<std::string_view, Count> first_rows;
  for (Count row = 0; row < std::ssize(names); ++row) {
    if (const auto [first, fresh] = first_rows.emplace(names[row], row); !fresh) {
      throw InputError("{}: rows {} and {} are both named {:?}; make the names differ",
                       array.origin(), first->second, row, names[row]);
    }
  }
  return names;
}

std::optional<NpyArray> readable(std::optional<NpyArray> names, const Notify& notify) {
  if (!names || !names->is_pickled()) return names;
  notify(fmt::format("warning: {} is pickled, so numbers stand in for it; save it with astype(str)",
                     names->origin()));
  return std::nullopt;
}

void take_names(ArraySet& arrays, Dataset& dataset, const Notify& notify) {
  if (const auto names = readable(arrays.take({"node_names", "node_ids"}), notify)) {
    require_one_per_node(*names, dataset.nodes.size(), "name");
    for (const std::string& name : distinct_names(*names)) append_text(dataset.nodes.names, name);
  }
  if (const auto names = readable(arrays.take({"class_names"}), notify)) {
    const Count classes = std::ssize(dataset.class_names);
    if (names->size() < classes || names->size() > max_classes) {
      throw InputError("{} has {} names, but the labels go up to {}; give one name a class",
                       names->origin(), names->size(), classes - 1);
    }
    dataset.class_names = distinct_names(*names);
  }
}

}  // namespace

Dataset read_array_dataset(const std::filesystem::path& source, const Notify& notify) {
  ArraySet arrays(source);
  auto features = take_features(arrays);
  const auto labels = arrays.take({"y", "labels", "node_labels"});
  std::optional<NodeCount> count;
  if (features) {
    count = features->count;
  } else if (labels) {
    count = {labels->size(), labels->origin()};
  }

  Dataset dataset{.graph = take_graph(arrays, count, notify)};
  if (dataset.graph.rows() == 0) {
    throw InputError("{} holds no nodes; check that the arrays were saved whole", arrays.origin());
  }
  dataset.nodes = NodeData::blank(dataset.graph.rows());
  if (features) dataset.nodes.features = std::move(features->features);
  if (labels) dataset.class_names = numbered_classes(read_labels(*labels, dataset.nodes, notify));
  take_splits(arrays, dataset.nodes, notify);
  take_names(arrays, dataset, notify);
  if (const auto unused = arrays.untaken(); !unused.empty()) {
    notify(fmt::format("warning: these arrays are not used: {}", fmt::join(unused, ", ")));
  }
  return dataset;
}

}  // namespace halognn
