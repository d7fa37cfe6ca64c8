// A folder of .npy files or an .npz file: our own layout, and those of gnn-benchmark, the
// heterophilous graphs and scipy.sparse.save_npz.
#include <fmt/ranges.h>

#include <cmath>

#include "base/error.h"
#include "datasets/array_splits.h"
#include "datasets/features.h"
#include "datasets/formats/format.h"
#include "datasets/id_index.h"
#include "datasets/labels.h"

namespace halognn {
namespace {

// Names tell rows of the predictions apart, so they must differ.
IdIndex distinct_names(const NpyArray& array) {
  IdIndex index;
  for (const std::string& name : array.texts()) {
    const Count row = index.size();
    if (const Count first = index.insert(name); first != row) {
      throw InputError("{}: rows {} and {} are both named {}; make the names differ",
                       array.origin(), first, row, quote(name));
    }
  }
  return index;
}

// Sets `numbers` to each text's place among the distinct ones, which it returns.
std::vector<std::string> number_texts(const NpyArray& array, std::vector<std::int32_t>& numbers) {
  IdIndex index;
  numbers.clear();
  for (const std::string& text : array.texts())
    numbers.push_back(narrow<std::int32_t>(index.insert(text)));
  SortedTexts sorted = sorted_texts(index);
  for (std::int32_t& number : numbers) number = sorted.places[number];
  return std::move(sorted.texts);
}

DenseMatrix edge_features_in(const NpyArray& array, Count edges) {
  const std::vector<Count>& shape = array.shape();
  if (shape.empty() || shape.size() > 2 || shape[0] != edges) {
    throw InputError("{} has the shape {}; give one row of features for each of the {} edges",
                     array.origin(), array.shape_text(), edges);
  }
  DenseMatrix features{shape.size() == 2 ? shape[1] : 1, array.floats()};
  require_feature_width(features.columns, array.origin());
  for (Count at = 0; at < array.size(); ++at) {
    if (std::isfinite(features.values[at])) continue;
    throw InputError("{}, edge {}: the feature {} is not a finite float32; correct it",
                     array.origin(), at / features.columns, features.values[at]);
  }
  return features;
}

class ArrayReader {
 public:
  ArrayReader(const Source& source, const ImportOptions& options, const Notify& notify)
      : arrays_(source), options_(options), notify_(notify) {}

  RawDataset read() && {
    take_features();
    const auto labels = arrays_.take({"y", "labels", "node_labels"});
    const auto names = take_names({"node_names", "node_ids"});
    for (const auto& column : {&labels, &names}) {
      if (*column && !(*column)->shape().empty())
        count_nodes((*column)->shape()[0], (*column)->size(), (*column)->origin());
    }
    if (const auto stated = arrays_.take({"num_nodes"}); stated && stated->size() == 1)
      stated_nodes_ = stated->integers()[0];
    take_edges();
    if (labels) set_label_array(*labels);
    if (const auto matrix = take_csr(arrays_, "labels")) set_label_matrix(*matrix);
    if (names) {
      names->require_one_each(nodes().size(), "name", "nodes");
      nodes().names = distinct_names(*names).texts();
    }
    take_class_names(labels && labels->is_text());
    take_splits(arrays_, options_.split_index, raw_.dataset, notify_);
    if (const auto unused = arrays_.untaken(); !unused.empty())
      notify_(fmt::format("warning: these arrays are not used: {}", fmt::join(unused, ", ")));
    return std::move(raw_);
  }

 private:
  NodeData& nodes() { return raw_.dataset.nodes; }

  // The first array to tell the number of nodes decides it.
  void count_nodes(Count count, Count entries, const std::string& witness) {
    if (count_) return;
    require_plausible_nodes(count, entries, witness);
    count_ = {count, witness};
    nodes() = NodeData::blank(count);
  }

  void take_features() {
    if (const auto dense = arrays_.take({"x", "features", "node_features", "attr_matrix"})) {
      nodes() = nodes_with_features(*dense);
      count_ = {nodes().size(), dense->origin()};
    } else if (const auto saved = take_csr(arrays_, "attr")) {
      nodes() = nodes_with_features(*saved);
      count_ = {nodes().size(), "the feature matrix"};
    }
  }

  void take_edges() {
    EdgeList& edges = raw_.edges;
    if (const auto pairs = arrays_.take({"edge_index", "edges"})) {
      edges = edges_of(*pairs);
      const GlobalId largest = edges.ends.empty() ? -1 : std::ranges::max(edges.ends);
      count_nodes(stated_nodes_.value_or(std::clamp<Count>(largest, -1, INT64_MAX - 1) + 1),
                  pairs->size(), pairs->origin());
      take_edge_data();
      settle_dangling(
          edges, *count_,
          [&](Count edge) { return fmt::format("{}, edge {}", pairs->origin(), edge); },
          options_.drop_dangling, notify_);
      return;
    }
    auto matrix = is_scipy_matrix(arrays_) ? take_scipy_matrix(arrays_) : take_csr(arrays_, "adj");
    if (!matrix) {
      throw InputError(
          "{} holds no edges, and its other arrays are {}; add edge_index.npy, of shape (2, edges)",
          arrays_.origin(), arrays_.untaken());
    }
    const std::string origin = matrix->origin;
    count_nodes(matrix->rows, matrix->rows, origin);
    edges = edges_of(std::move(*matrix), *count_);
    check_weights(origin);
  }

  void check_weights(const std::string& origin) {
    std::vector<float>& weights = raw_.edges.data.weights;
    if (const Count zeros = std::ranges::count(weights, 0.0F); zeros > 0) {
      notify_(
          fmt::format("warning: {} stored entries are 0, and are edges all the same; SciPy's "
                      "eliminate_zeros() removes them",
                      zeros));
    }
    if (options_.drop_weights) weights = {};
    for (std::size_t edge = 0; edge < weights.size(); ++edge)
      checked_weight(weights[edge], [&] { return fmt::format("{}, edge {}", origin, edge); });
  }

  void take_edge_data() {
    EdgeList& edges = raw_.edges;
    if (const auto weights = arrays_.take({"edge_weight", "edge_weights"})) {
      weights->require_one_each(edges.size(), "weight", "edges");
      edges.data.weights = weights->floats();
      check_weights(weights->origin());
    }
    if (const auto features = arrays_.take({"edge_attr", "edge_features", "edge_feat"}))
      edges.data.features = edge_features_in(*features, edges.size());
    const auto types = arrays_.take({"edge_type", "edge_types"});
    if (!types) return;
    types->require_one_each(edges.size(), "type", "edges");
    if (types->is_text()) {
      raw_.dataset.edge_type_names = number_texts(*types, edges.data.types);
      return;
    }
    Count largest = -1;
    for (const std::int64_t type : types->integers()) {
      if (type < 0 || type >= max_edge_types) {
        throw InputError("{}, edge {}: {} is not a type; use 0 to {}", types->origin(),
                         edges.data.types.size(), type, max_edge_types - 1);
      }
      edges.data.types.push_back(narrow<std::int32_t>(type));
      largest = std::max(largest, type);
    }
    raw_.dataset.edge_type_names = numbered_names(largest + 1);
  }

  void set_label_array(const NpyArray& labels) {
    if (!labels.is_text()) return set_labels(raw_.dataset, labels, notify_);
    labels.require_one_each(nodes().size(), "class", "nodes");
    std::vector<std::string>& names = raw_.dataset.class_names;
    names = number_texts(labels, nodes().labels);
    const auto empty = std::ranges::find(names, "");
    const Count none = empty - names.begin();
    for (std::int32_t& label : nodes().labels)
      label = label == none ? unlabelled : label - (label > none ? 1 : 0);
    if (empty != names.end()) names.erase(empty);
  }

  void set_label_matrix(const SavedMatrix& matrix) {
    if (matrix.rows != nodes().size() || !raw_.dataset.class_names.empty()) {
      throw InputError(
          "{} has {} rows; give one set of labels, with a row for each of the {} nodes",
          matrix.origin, matrix.rows, nodes().size());
    }
    start_tasks(nodes(), matrix.columns, matrix.origin);
    std::ranges::fill(nodes().answers, static_cast<std::uint8_t>(Answer::no));
    std::ranges::fill(nodes().labels, 0);
    const EdgeList& entries = matrix.entries;
    for (Count at = 0; at < entries.size(); ++at) {
      const float value = entries.data.weights[at];
      if (value != 0 && value != 1) {
        throw InputError("{}, row {}: {} is not 0 or 1; save the labels as booleans", matrix.origin,
                         entries.source(at), value);
      }
      nodes().set_answer(entries.source(at), entries.destination(at), value == 1);
    }
    collapse_one_hot(nodes(), notify_);
    raw_.dataset.class_names = numbered_names(matrix.columns);
  }

  std::optional<NpyArray> take_names(ArraySet::Names spellings) {
    try {
      return arrays_.take(spellings);
    } catch (const PickledArrayError& error) {
      notify_(fmt::format("warning: numbers stand in for names, since {}", error.what()));
      return std::nullopt;
    }
  }

  void take_class_names(bool labels_are_text) {
    const auto names = take_names({"class_names"});
    if (!names) return;
    std::vector<std::string>& classes = raw_.dataset.class_names;
    const Count most = nodes().tasks > 0 ? nodes().tasks : max_classes;
    if (names->size() < std::ssize(classes) || names->size() > most) {
      throw InputError("{} has {} names, but the labels go up to {}; give one name a class",
                       names->origin(), names->size(), std::ssize(classes) - 1);
    }
    const IdIndex places = distinct_names(*names);
    for (std::int32_t& label : nodes().labels) {
      if (!labels_are_text || label == unlabelled) continue;
      const GlobalId place = places.find(classes[label]);
      if (place == IdIndex::absent)
        throw InputError("{} lacks the label {}; add it", names->origin(), quote(classes[label]));
      label = narrow<std::int32_t>(place);
    }
    classes = names->texts();
  }

  ArraySet arrays_;
  const ImportOptions& options_;
  const Notify& notify_;
  RawDataset raw_;
  std::optional<NodeCount> count_;
  std::optional<Count> stated_nodes_;
};

}  // namespace

const Format arrays_format{"NumPy arrays",
                           [](const Source& source) {
                             return source.kind() != Source::Kind::file &&
                                    !ArraySet(source).untaken().empty();
                           },
                           [](Source& source, const ImportOptions& options, const Notify& notify) {
                             return ArrayReader(source, options, notify).read();
                           }};

}  // namespace halognn
