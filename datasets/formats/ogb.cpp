// A node property dataset of the Open Graph Benchmark (Hu et al. 2020), in CSV or binary form.
#include <cmath>

#include "base/error.h"
#include "base/memory/budget.h"
#include "base/numbers.h"
#include "datasets/features.h"
#include "datasets/formats/format.h"
#include "datasets/ids/dangling_edges.h"
#include "datasets/input/csv_reader.h"
#include "datasets/labels/label_arrays.h"
#include "datasets/splits.h"

namespace halognn {
namespace {

constexpr const char* ogb_name = "an OGB dataset";

// A file of numbers without a header.
template <class Number>
struct Grid {
  std::string origin;
  Count columns = 0;
  Spool<Number> values;

  [[nodiscard]] Count rows() const { return columns == 0 ? 0 : values.size() / columns; }
  [[nodiscard]] std::string place(Count row) const {
    return fmt::format("{}, line {}", origin, row + 1);
  }
  void require_shape(Count wanted_rows, Count wanted_columns) const {
    if (rows() == wanted_rows && (columns == wanted_columns || rows() == 0)) return;
    throw InputError("{} has {} rows of {} where {} of {} belong; copy the dataset again", origin,
                     rows(), columns, wanted_rows, wanted_columns);
  }
};

// Counts are ids, floats features and doubles labels, of which an empty one is missing.
template <class Number>
std::optional<Number> parse_grid_cell(std::string_view cell) {
  if constexpr (std::is_integral_v<Number>) {
    return parse_count(cell);
  } else if constexpr (std::is_same_v<Number, double>) {
    return cell.empty() ? NAN : parse_number(cell);
  } else {
    const auto value = static_cast<float>(parse_number(cell).value_or(NAN));
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  }
}

template <class Number>
Grid<Number> read_grid(const InputFile& file) {
  Grid<Number> grid{file.name};
  CsvReader reader(TextStream(file), ',');
  while (const Rows* rows = reader.next()) {
    for (Count row = 0; row < rows->size(); ++row) {
      if (rows->width(row) == 0 && !std::is_same_v<Number, double>) continue;
      const Count width = std::max<Count>(rows->width(row), 1);
      if (std::exchange(grid.columns, width) != width && !grid.values.empty()) {
        throw InputError(
            "{}, line {}: it has {} cells, unlike the line before; copy the file again", file.name,
            rows->line(row), width);
      }
      for (Count column = 0; column < width; ++column) {
        const auto value = parse_grid_cell<Number>(rows->cell(row, column));
        if (!value) {
          throw InputError("{}, line {}: {} is not a {} number; correct it", file.name,
                           rows->line(row), quote(rows->cell(row, column)),
                           std::is_integral_v<Number> ? "whole" : "finite");
        }
        grid.values.push_back(*value);
      }
    }
  }
  return grid;
}

Count only_graph(const std::vector<Count>& sizes, const std::string& origin) {
  if (sizes.size() == 1) return sizes[0];
  throw InputError("{} lists {} graphs, so the task is graph-level; import an ogbn dataset", origin,
                   sizes.size());
}

// What OGB's baselines give a graph whose features are on its edges: the mean over a node's edges.
FeatureStream mean_edge_features(const RawDataset& raw, const Grid<Count>& pairs,
                                 const Grid<float>& features) {
  const Count width = features.columns;
  const Count nodes = raw.dataset.nodes.size();
  require_feature_width(width, features.origin);
  require_memory(nodes, 8 * (width + 1), features.origin + ": the means of its features",
                 "use a larger machine");
  std::vector<double> sums(nodes * width);
  std::vector<Count> degrees(nodes);
  Count first = 0;
  features.values.blocks(std::max<Count>(width, 1))([&](const std::vector<float>& values) {
    const std::vector<GlobalId> ends = pairs.values.read(2 * first, 2 * std::ssize(values) / width);
    for (Count at = raw.undirected ? 0 : 1; at < std::ssize(ends); at += raw.undirected ? 1 : 2) {
      if (ends[at] >= nodes) continue;
      ++degrees[ends[at]];
      for (Count column = 0; column < width; ++column)
        sums[ends[at] * width + column] += values[at / 2 * width + column];
    }
    first += std::ssize(ends) / 2;
  });
  Spool<float> means;
  for (Count at = 0; at < std::ssize(sums); ++at)
    means.push_back(static_cast<float>(sums[at] * ratio(1, degrees[at / width])));
  return stored_features(width, std::move(means));
}

void read_csv_form(Source& source, RawDataset& raw, const ImportOptions& options,
                   const Notify& notify) {
  const auto file = [&](std::string_view name) {
    return source.file(source.require({name}, ogb_name));
  };
  const auto sizes = read_grid<Count>(file("raw/num-node-list.csv"));
  const Count nodes = only_graph(sizes.values.read_all(), sizes.origin);
  const auto edge_counts = read_grid<Count>(file("raw/num-edge-list.csv"));
  const auto pairs = read_grid<Count>(file("raw/edge.csv"));
  pairs.require_shape(only_graph(edge_counts.values.read_all(), edge_counts.origin), 2);

  if (source.has({"raw/node-feat.csv"})) {
    auto features = read_grid<float>(file("raw/node-feat.csv"));
    features.require_shape(nodes, features.columns);
    require_feature_width(features.columns, features.origin);
    require_node_memory(nodes, features.origin);
    raw.dataset.nodes = NodeData::blank(nodes);
    raw.dataset.features = stored_features(features.columns, std::move(features.values));
  } else {
    require_plausible_nodes(nodes, pairs.rows(), sizes.origin);
    raw.dataset.nodes = NodeData::blank(nodes);
    if (source.has({"raw/edge-feat.csv"})) {
      const auto features = read_grid<float>(file("raw/edge-feat.csv"));
      features.require_shape(pairs.rows(), features.columns);
      raw.dataset.features = mean_edge_features(raw, pairs, features);
      notify("the nodes have no features, so each takes the mean of its edges'");
    }
  }
  raw.edges = edges_between_rows(
      pairs.values.blocks(2), {}, {nodes, "the graph"},
      [&](Count edge) { return pairs.place(edge); }, options.drop_dangling, notify);
  if (!source.has({"raw/node-label.csv"})) return;
  const auto labels = read_grid<double>(file("raw/node-label.csv"));
  labels.require_shape(nodes, labels.columns);
  set_labels(raw.dataset,
             {labels.values.blocks(), labels.columns, [&](Count row) { return labels.place(row); }},
             options.labels, notify);
}

void read_binary_form(Source& source, RawDataset& raw, const ImportOptions& options,
                      const Notify& notify) {
  const Source data_file = source.nested(source.require({"raw/data.npz"}, ogb_name));
  ArraySet data(data_file);
  const Count nodes = only_graph(data.require({"num_nodes_list"}).integers(), data.origin());
  const NpyArray pairs = edges_as_rows(data.require({"edge_index"}));
  if (const auto features = data.take({"node_feat"})) {
    features_in(*features).start(raw.dataset);
    if (raw.dataset.nodes.size() != nodes) {
      throw InputError("{} has shape {} for {} nodes; copy the dataset again", features->origin(),
                       features->shape_text(), nodes);
    }
  } else {
    require_plausible_nodes(nodes, pairs.shape()[0], data.origin());
    raw.dataset.nodes = NodeData::blank(nodes);
  }
  raw.edges = edges_between_rows(
      pairs.integer_blocks(), {}, {nodes, "the graph"},
      [&](Count edge) { return fmt::format("{}, edge {}", data.origin(), edge); },
      options.drop_dangling, notify);
  if (const auto member = source.find({"raw/node-label.npz"})) {
    const Source label_file = source.nested(*member);
    set_labels(raw.dataset, ArraySet(label_file).require({"node_label"}), options.labels, notify);
  }
}

void read_split_lists(Source& source, Dataset& dataset, bool draws_split) {
  constexpr std::array names{"train.csv", "valid.csv", "test.csv"};
  for (std::size_t at = 0; at < names.size(); ++at) {
    const auto member = source.find({names[at]});
    if (!member) continue;
    const auto list = read_grid<Count>(source.file(*member));
    list.require_shape(list.rows(), 1);
    list.values.for_each([&](Count row, GlobalId node) {
      add_to_split(dataset, all_splits[at], node, [&] { return list.place(row); });
    });
  }
  if (const auto pickle = source.find({"split_dict.pt"});
      pickle && !draws_split && !source.has({"train.csv"})) {
    throw InputError(
        "{} is a pickle and is not read; save train.csv, valid.csv and test.csv beside it, or draw "
        "a split with --split",
        source.name_of(*pickle));
  }
}

RawDataset read_ogb(Source& source, const ImportOptions& options, const Notify& notify) {
  const auto refuse = [&](Source::Endings signs, const char* kind) {
    if (!source.has(signs)) return;
    throw InputError(
        "{} is {}, as {} shows; halognn classifies the nodes of one graph, such as ogbn-arxiv",
        source.name(), kind, source.matching(signs)[0]);
  };
  refuse({"raw/graph-label.csv", "raw/graph-label.npz"}, "an OGB dataset with a graph-level task");
  refuse({"raw/triplet-type-list.csv"}, "a heterogeneous OGB dataset");
  // OGB's package, and not the data, says which sets lack reverses. The split's name tells them:
  // they are products and proteins.
  RawDataset raw{.undirected = source.has({"sales_ranking/train.csv", "species/train.csv"})};
  (source.has({"raw/data.npz"}) ? read_binary_form : read_csv_form)(source, raw, options, notify);
  read_split_lists(source, raw.dataset, !options.split.empty());
  return raw;
}

}  // namespace

const Format ogb_format{
    ogb_name,
    [](const Source& source) {
      return source.has({"raw/num-node-list.csv", "raw/num-node-dict.csv", "raw/edge.csv",
                         "raw/data.npz", "raw/triplet-type-list.csv"});
    },
    read_ogb, true};

}  // namespace halognn
