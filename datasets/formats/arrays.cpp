// A folder of .npy files or an .npz file: our own layout, and those of gnn-benchmark, the
// heterophilous graphs and scipy.sparse.save_npz.
#include <fmt/ranges.h>

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/array_splits.h"
#include "datasets/features.h"
#include "datasets/formats/format.h"
#include "datasets/graph_builder.h"
#include "datasets/ids/dangling_edges.h"
#include "datasets/ids/edge_ends.h"
#include "datasets/ids/id_index.h"
#include "datasets/labels/label_arrays.h"
#include "datasets/labels/label_twin.h"
#include "datasets/links/given_pairs.h"

namespace halognn {
namespace {

// Names tell rows of the predictions apart, so they must differ.
IdIndex distinct_names(const NpyArray& array) {
  IdIndex index;
  array.text_blocks()([&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      const Count row = index.size();
      if (const Count first = index.insert(name); first != row) {
        throw InputError("{}: rows {} and {} are both named {}; make the names differ",
                         array.origin(), first, row, quote(name));
      }
    }
  });
  return index;
}

// Sets `numbers` to each text's place among the distinct ones, which it returns.
std::vector<std::string> number_texts(const NpyArray& array, Spool<std::int32_t>& numbers) {
  IdIndex index;
  array.text_blocks()([&](const std::vector<std::string>& texts) {
    for (const std::string& text : texts)
      numbers.push_back(narrow<std::int32_t>(index.insert(text)));
    if (index.size() > max_edge_types)
      throw InputError("{} passes the limit of {} types; merge some", array.origin(),
                       max_edge_types);
  });
  return renumber_in_order(index, numbers);
}

void set_edge_features(const NpyArray& array, Count edges, SpooledEdgeData& data) {
  const std::vector<Count>& shape = array.shape();
  if (shape.empty() || shape.size() > 2 || shape[0] != edges) {
    throw InputError("{} has the shape {}; give one row of features for each of the {} edges",
                     array.origin(), array.shape_text(), edges);
  }
  data.feature_columns = shape.size() == 2 ? shape[1] : 1;
  require_feature_width(data.feature_columns, array.origin());
  data.features = Spool<float>(checked_floats(array, data.feature_columns));
}

Count nodes_named_in(const NpyArray& pairs) {
  GlobalId largest = -1;
  pairs.integer_blocks()([&](const std::vector<GlobalId>& ids) {
    largest = std::max(largest, std::ranges::max(ids));
  });
  return std::min<Count>(largest, INT64_MAX - 1) + 1;
}

// An array may pass if it is too small to describe the nodes or the edges, and lists none of them.
bool may_be_data(const Source& source, const std::string& member, Count fewest_rows) {
  constexpr Count small_pickle_bytes = 512;
  const bool is_remark = is_one_of(std::filesystem::path(member).stem().native(),
                                   {"attr_names", "feature_names", "edge_attr_names", "metadata"});
  try {
    const NpyArray array = source.array(member);
    return !is_remark && array.size() > 1 &&
           (array.size() >= fewest_rows || array.is_integer() || array.is_boolean());
  } catch (const PickledArrayError&) {
    return !is_remark && source.bytes(member).size() > small_pickle_bytes;
  }
}

class ArrayReader {
 public:
  ArrayReader(const Source& source, const ImportOptions& options, const Notify& notify)
      : source_(source), arrays_(source), options_(options), notify_(notify) {}

  RawDataset read() && {
    take_features();
    const auto labels = arrays_.take({"y", "labels", "node_labels", "label"});
    const auto names = arrays_.take({"node_names", "node_ids"});
    for (const auto& column : {&labels, &names}) {
      if (*column && !(*column)->shape().empty())
        count_nodes((*column)->shape()[0], (*column)->size(), (*column)->origin());
    }
    if (const auto stated = arrays_.take({"num_nodes"}); stated && stated->size() == 1)
      stated_nodes_ = stated->integers()[0];
    take_edges();
    if (has_given_pairs(arrays_) &&
        options_.labels.task.value_or(TaskKind::links) == TaskKind::links)
      take_given_pairs(arrays_, raw_);
    if (labels && !raw_.has_given_pairs)
      set_labels(raw_.dataset, *labels, label_options(), notify_);
    if (const auto matrix = take_csr(arrays_, "labels")) set_label_matrix(*matrix);
    if (names) {
      names->require_one_each(nodes().size(), "name", "nodes");
      nodes().names = distinct_names(*names).texts();
      if (names->is_text()) note_id_type(raw_.dataset, "", "string");
    }
    if (labels && (labels->is_text() || labels->is_boolean()))
      raw_.dataset.given_types.labels = labels->is_text() ? "string" : "bool";
    take_class_names(labels && labels->is_text());
    take_splits(arrays_, options_.split_index, raw_.dataset, notify_);
    if (dense_features_) refuse_label_twin(*dense_features_, raw_.dataset, options_);
    refuse_unused();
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

  void refuse_unused() {
    const std::vector<std::string> unused = arrays_.untaken();
    for (const std::string& member : unused) {
      if (!may_be_data(source_, member, std::min(nodes().size(), raw_.edges.size()))) continue;
      throw InputError(
          "{} would not be used; give it a name that is read, such as x, y, train_idx or "
          "edge_attr, or leave it out with --ignore-files {}",
          source_.name_of(member), quote(member));
    }
    if (!unused.empty())
      notify_(fmt::format("these describe no nodes or edges: {}", fmt::join(unused, ", ")));
  }

  void take_features() {
    if (const auto dense =
            arrays_.take({"x", "features", "node_features", "attr_matrix", "feat", "node_feat"})) {
      features_in(*dense).start(raw_.dataset);
      count_ = {nodes().size(), dense->origin()};
      dense_features_ = dense;
    } else if (const auto saved = take_csr(arrays_, "attr")) {
      features_in(*saved).start(raw_.dataset);
      count_ = {nodes().size(), "the feature matrix"};
    }
  }

  void take_edges() {
    EdgeList& edges = raw_.edges;
    if (const auto pairs = arrays_.take({"edge_index", "edges"})) {
      const NpyArray rows = edges_as_rows(*pairs);
      if (!count_)
        count_nodes(stated_nodes_ ? *stated_nodes_ : nodes_named_in(rows), rows.size(),
                    rows.origin());
      edges = edges_between_rows(
          rows.integer_blocks(), take_edge_data(rows.shape()[0]), count_.value(),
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
    // With another array of nodes, or pairs, the matrix could not say which side those are of.
    if (!count_ && !has_given_pairs(arrays_) &&
        (matrix->rows != matrix->columns || !options_.earlier_sides.empty())) {
      require_plausible_nodes(matrix->columns, matrix->entries.size(), origin);
      require_node_memory(matrix->rows + matrix->columns, origin);
      edges = std::move(matrix->entries);
      drop_weightless(edges, notify_);
      set_matrix_sides(raw_, {matrix->rows, matrix->columns}, 0, notify_);
    } else {
      count_nodes(matrix->rows, matrix->rows, origin);
      edges = edges_of(std::move(*matrix), *count_, notify_);
    }
    check_weights(edges.data.weights, origin);
  }

  // It also drops them, if the user has asked for that.
  void check_weights(Spool<float>& weights, const std::string& origin) {
    if (options_.drop_weights) weights = {};
    weights.for_each([&](Count edge, float weight) {
      if (!std::isfinite(weight))
        checked_weight(weight, [&] { return fmt::format("{}, edge {}", origin, edge); });
    });
  }

  SpooledEdgeData take_edge_data(Count edges) {
    SpooledEdgeData data;
    if (const auto weights = arrays_.take({"edge_weight", "edge_weights"})) {
      weights->require_one_each(edges, "weight", "edges");
      data.weights = Spool<float>(weights->float_blocks());
      check_weights(data.weights, weights->origin());
    }
    if (const auto features = arrays_.take({"edge_attr", "edge_features", "edge_feat"}))
      set_edge_features(*features, edges, data);
    const auto types = arrays_.take({"edge_type", "edge_types"});
    if (!types) return data;
    types->require_one_each(edges, "type", "edges");
    if (types->is_text()) {
      raw_.dataset.edge_type_names = number_texts(*types, data.types);
      return data;
    }
    Count largest = -1;
    types->integer_blocks()([&](const std::vector<std::int64_t>& block) {
      for (const std::int64_t type : block) {
        if (type < 0 || type >= max_edge_types) {
          throw InputError("{}, edge {}: {} is not a type; use 0 to {}", types->origin(),
                           data.types.size(), type, max_edge_types - 1);
        }
        data.types.push_back(narrow<std::int32_t>(type));
        largest = std::max(largest, type);
      }
    });
    raw_.dataset.edge_type_names = numbered_names(largest + 1);
    return data;
  }

  // Classes that have names are meant.
  [[nodiscard]] LabelOptions label_options() const {
    LabelOptions own = options_.labels;
    own.as_given |= arrays_.has({"class_names"});
    return own;
  }

  void set_label_matrix(const SavedMatrix& matrix) {
    if (matrix.rows != nodes().size() || !raw_.dataset.class_names.empty()) {
      throw InputError(
          "{} has {} rows; give one set of labels, with a row for each of the {} nodes",
          matrix.origin, matrix.rows, nodes().size());
    }
    start_label_columns(nodes(), matrix.columns, matrix.origin);
    std::ranges::fill(nodes().answers, static_cast<std::uint8_t>(Answer::no));
    std::ranges::fill(nodes().labels, 0);
    matrix.entries.batches()([&](const EdgeBatch& batch) {
      for (Count at = 0; at < batch.size(); ++at) {
        const auto [row, column] = batch.ends[at];
        const float value = batch.data.weights[at];
        if (value != 0 && value != 1) {
          throw InputError("{}, row {}: {} is not 0 or 1; save the labels as booleans",
                           matrix.origin, row, value);
        }
        nodes().set_answer(row, column, value == 1);
      }
    });
    collapse_one_hot(nodes(), options_.labels, notify_);
    raw_.dataset.class_names = numbered_names(matrix.columns);
  }

  // A label is a place among the names, or else one of them.
  void take_class_names(bool labels_are_text) {
    const auto names = arrays_.take({"class_names"});
    if (!names) return;
    raw_.dataset.given_types.labels = names->is_text() ? "string" : "";
    std::vector<std::string>& classes = raw_.dataset.class_names;
    if (const Count columns = nodes().label_columns + nodes().value_columns; columns > 0)
      names->require_one_each(columns, "name", "labels");
    IdIndex places;
    for (const std::string& name : names->texts()) places.insert(composed(name));
    if (places.size() < names->size())
      throw InputError("{} has a name twice; make the names differ", names->origin());
    std::vector<std::int32_t> place_of_class;
    for (const std::string& own : classes) {
      const Count place = labels_are_text ? places.find(own) : parse_count(own).value_or(-1);
      if (place < 0 || place >= places.size()) {
        throw InputError(
            "{0} has {1} names, and none for the label {2}; give one name a class, counted from 0, "
            "or pass --unlabelled={2}",
            names->origin(), names->size(), quote(own));
      }
      place_of_class.push_back(narrow<std::int32_t>(place));
    }
    for (std::int32_t& label : nodes().labels) {
      if (label != unlabelled) label = place_of_class[label];
    }
    classes.clear();
    for (Count place = 0; place < places.size(); ++place)
      classes.emplace_back(text_at(places.texts(), place));
  }

  const Source& source_;
  ArraySet arrays_;
  const ImportOptions& options_;
  const Notify& notify_;
  RawDataset raw_;
  std::optional<NodeCount> count_;
  std::optional<Count> stated_nodes_;
  std::optional<NpyArray> dense_features_;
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
