#include "datasets/types/joined_parts.h"

#include <cmath>

#include "base/error.h"
#include "datasets/types/column_union.h"
#include "datasets/types/joined_times.h"

namespace halognn {
namespace {

using NodeSets = std::deque<NodeSet>;
using EdgeParts = std::deque<EdgePart>;

void copy_labels(const NodeSet& set, const NodePart& part, Dataset& dataset) {
  const NodeData& own = part.data.nodes;
  NodeData& all = dataset.nodes;
  dataset.class_names = part.data.class_names;
  dataset.task.kind = part.data.task.kind;
  all.label_columns = own.label_columns;
  all.value_columns = own.value_columns;
  all.answers.assign(all.size() * own.label_columns, static_cast<std::uint8_t>(Answer::unknown));
  all.values.assign(all.size() * own.value_columns, NAN);
  for (Count at = 0; at < own.size(); ++at) {
    const GlobalId row = set.dataset_row(part.rows[at]);
    all.labels[row] = own.labels[at];
    std::copy_n(own.answers.begin() + at * own.label_columns, own.label_columns,
                all.answers.begin() + row * own.label_columns);
    std::copy_n(own.values.begin() + at * own.value_columns, own.value_columns,
                all.values.begin() + row * own.value_columns);
  }
}

void copy_splits(const NodeSet& set, const NodePart& part, NodeData& all) {
  for (Count at = 0; at < part.data.nodes.size(); ++at) {
    const std::uint8_t own = part.data.nodes.splits[at];
    const GlobalId row = set.dataset_row(part.rows[at]);
    if (own != 0 && all.splits[row] != 0 && all.splits[row] != own) {
      throw InputError("{}: node {} is in another split in another table; leave it in one",
                       part.file, quote(all.id_of(row, row)));
    }
    all.splits[row] |= own;
  }
}

void refuse_twins(const NodeSet& set, const NodePart& part, const NodeData& all) {
  std::vector<GlobalId> rows(part.rows.size());
  std::ranges::transform(part.rows, rows.begin(),
                         [&](GlobalId row) { return set.dataset_row(row); });
  if (part.listed.refuse_twins) part.listed.refuse_twins(all.select(rows));
}

// Returns the place of the labelled type.
std::optional<std::int32_t> join_labels(const NodeSets& sets, Dataset& dataset,
                                        const Notify& notify) {
  std::optional<std::int32_t> labelled;
  const NodePart* first = nullptr;
  for (std::int32_t at = 0; at < std::ssize(sets); ++at) {
    for (const NodePart& part : sets[at].parts) {
      if (part.data.class_names.empty()) continue;
      if (first != nullptr) {
        throw InputError("{} and {} both have labels; {}", first->file, part.file,
                         labelled == at
                             ? "list them in the files of one table"
                             : "a model learns one type's, so give only its table a label-column");
      }
      first = &part;
      labelled = at;
      copy_labels(sets[at], part, dataset);
    }
  }
  for (std::int32_t at = 0; at < std::ssize(sets); ++at) {
    for (const NodePart& part : sets[at].parts) {
      const std::vector<std::uint8_t>& splits = part.data.nodes.splits;
      if (labelled == at) {
        copy_splits(sets[at], part, dataset.nodes);
        if (&part != first) refuse_twins(sets[at], part, dataset.nodes);
      } else if (std::ranges::count(splits, 0) < std::ssize(splits)) {
        notify(fmt::format("the split in {} is not used, since its type has no labels", part.file));
      }
    }
  }
  return labelled;
}

// Pads `all` to `size` values, and then adds the `own`, if there are any.
template <class T>
void append_at(Spool<T>& all, Count size, T padding, const Spool<T>& own) {
  while (!own.empty() && all.size() < size) all.push_back(padding);
  own.blocks()([&](const std::vector<T>& block) { all.append(block); });
}

class EdgeJoin {
 public:
  EdgeJoin(const EdgeParts& parts, RawDataset& raw) : raw_(raw) {
    for (const EdgePart& part : parts) {
      const Dataset& own = part.raw.dataset;
      places_.push_back(
          columns_.add(own.edge_feature_names, part.raw.edges.data.feature_columns, part.file));
      is_weighted_ |= !part.raw.edges.data.weights.empty();
    }
    raw.dataset.edge_feature_names = columns_.names();
    raw.edges.data.feature_columns = columns_.width();
  }

  // They come in the order of the parts.
  void add(EdgePart& part) {
    EdgeList& all = raw_.edges;
    append_at(raw_.edge_splits, all.size(), std::uint8_t{0}, part.raw.edge_splits);
    append_at(raw_.edge_times.values, all.size(), double{NAN}, part.raw.edge_times.values);
    const std::vector<std::int32_t> types = numbers_of_types(part);
    const std::vector<Count>& places = places_[added_++];
    std::vector<float> row = columns_.blanks();
    part.raw.edges.drain()([&](const EdgeBatch& batch) {
      const EdgeData& data = batch.data;
      for (Count at = 0; at < batch.size(); ++at) {
        all.add(part.source->dataset_row(batch.ends[at].source),
                part.target->dataset_row(batch.ends[at].destination));
        all.data.types.push_back(types[data.types.empty() ? 0 : data.types[at]]);
        if (is_weighted_) all.data.weights.push_back(data.weights.empty() ? 1 : data.weights[at]);
        for (std::size_t column = 0; column < places.size(); ++column)
          row[places[column]] = data.features_of(at)[column];
        all.data.features.append(row);
      }
    });
    part.raw = {};
  }

  void finish() { raw_.dataset.edge_type_names = renumber_in_order(types_, raw_.edges.data.types); }

 private:
  std::vector<std::int32_t> numbers_of_types(const EdgePart& part) {
    const std::vector<std::string>& own = part.raw.dataset.edge_type_names;
    std::vector<std::int32_t> numbers;
    for (const std::string& name : own.empty() ? std::vector{part.type} : own)
      numbers.push_back(narrow<std::int32_t>(types_.insert(name)));
    if (types_.size() > max_edge_types)
      throw InputError("{}: the edge types pass the limit of {}; merge some", part.file,
                       max_edge_types);
    return numbers;
  }

  RawDataset& raw_;
  ColumnUnion columns_;
  std::vector<std::vector<Count>> places_;
  std::size_t added_ = 0;
  IdIndex types_;
  bool is_weighted_ = false;
};

void join_edges(EdgeParts& parts, RawDataset& raw) {
  if (!parts.empty() && parts[0].has_labels) {
    RawDataset& examples = parts[0].raw;
    raw.edge_labels = examples.edge_labels.size() > 0 ? std::move(examples.edge_labels)
                                                      : NodeData::blank(examples.edges.size());
    raw.dataset.class_names = examples.dataset.class_names;
    raw.dataset.task.kind = examples.dataset.task.kind;
  }
  EdgeJoin join(parts, raw);
  for (EdgePart& part : parts) join.add(part);
  join.finish();
}

}  // namespace

RawDataset joined_parts(NodeSets& sets, EdgeParts& edges, const Notify& notify) {
  RawDataset raw;
  Dataset& dataset = raw.dataset;
  TextColumn names;
  NodeTypes types;
  for (NodeSet& set : sets) {
    set.place_after(names);
    types.push_back({set.name, set.first_row, set.ids.size()});
    raw.type_features.push_back(set.features(types.back().feature_names));
    set.ids = {};
  }
  dataset.nodes = NodeData::blank(names.rows());
  dataset.nodes.names = std::move(names);
  const std::optional<std::int32_t> labelled = join_labels(sets, dataset, notify);
  join_times(sets, edges, raw);
  join_edges(edges, raw);
  if (types.size() == 1) {
    dataset.features = std::exchange(raw.type_features, {})[0];
    dataset.feature_names = types[0].feature_names;
  } else {
    dataset.nodes.types = std::move(types);
    dataset.task.node_type = labelled;
  }
  return raw;
}

}  // namespace halognn
