#include "graph/dataset_file.h"

#include "graph/stored_parts.h"

namespace halognn {
namespace {

constexpr StoredFormat dataset_format{"halognn dataset", 5};

template <class T>
void write_spool(Hdf5Writer& file, const std::string& name, const Spool<T>& values) {
  if (!values.empty()) file.write(name, values.size(), values.blocks());
}

}  // namespace

DatasetSummary write_dataset(const std::filesystem::path& path, const Dataset& dataset) {
  DatasetSummary summary = summarise(dataset);
  const SpooledGraph& graph = dataset.graph;
  Hdf5Writer file(path);
  write_header(file, dataset_format, summary, {});
  file.write("sources_offsets", graph.offsets);
  const Element ids = std::in_range<std::int32_t>(summary.nodes) ? Element::int32 : Element::int64;
  file.write("sources", graph.size(), graph.sources.blocks(), ids);
  write_spool(file, "edge_weights", graph.data.weights);
  write_spool(file, "edge_types", graph.data.types);
  write_spool(file, "edge_features", graph.data.features);
  write_nodes(file, dataset.nodes, dataset.features);
  if (const SpooledPairs& pairs = dataset.pairs; pairs.size() > 0) {
    file.write("pair_ends", pairs.ends.size(), pairs.ends.blocks(), ids);
    write_spool(file, "pair_labels", pairs.labels);
    write_spool(file, "pair_splits", pairs.splits);
    write_spool(file, "pair_values", pairs.values);
    write_spool(file, "pair_features", pairs.features);
  }
  file.close();
  return summary;
}

DatasetFile::DatasetFile(const std::filesystem::path& path)
    : file_(path, "give a dataset made by 'halognn import' or 'halognn generate'"),
      summary_(summary_in(read_header(file_, dataset_format))) {}

Graph DatasetFile::read_graph() const {
  if (summary_.nodes > max_nodes)
    file_.reject(fmt::format("has {} nodes, over the limit of {}", summary_.nodes, max_nodes));
  Graph graph = read_csr<PackedId>(file_, "sources", summary_.nodes, summary_.nodes);
  file_.require(graph.size() == summary_.edges, "sources");
  return graph;
}

NodeData DatasetFile::read_node_data() const { return read_nodes(file_, summary_.nodes, summary_); }

ListedPairs DatasetFile::read_pairs() const {
  if (summary_.pairs == 0) return {};
  std::vector<PackedId> ends = file_.read<PackedId>("pair_ends");
  file_.require(std::ssize(ends) == 2 * summary_.pairs && all_below(ends, summary_.nodes),
                "pair_ends");
  return {std::move(ends), read_pair_data(file_, summary_.pairs, summary_)};
}

Count DatasetFile::node_data_bytes() const {
  const Count class_bytes = summary_.task.kind == TaskKind::regression ? sizeof(double)
                            : summary_.multi_label                     ? 1
                                                                       : 0;
  const Count row_bytes = 5 + class_bytes * summary_.classes();
  if (!file_.has("names")) return summary_.nodes * row_bytes;
  return summary_.nodes * (row_bytes + Count{sizeof(Count)}) + Hdf5Array(file_, "names").size();
}

FeatureStream DatasetFile::features() const {
  return stream_features(file_, summary_.nodes, summary_.features);
}

Blocks<EdgeData> DatasetFile::edge_data() const {
  return [this](const auto& visit) {
    const Count edges = summary_.edges;
    const Count columns = summary_.edge_features;
    const auto open = [&](std::optional<Hdf5Array>& array, const char* name, Count width) {
      if (edges * width > 0)
        file_.require(array.emplace(file_, name).size() == edges * width, name);
    };
    std::optional<Hdf5Array> weights;
    std::optional<Hdf5Array> types;
    std::optional<Hdf5Array> features;
    open(weights, "edge_weights", summary_.weighted ? 1 : 0);
    open(types, "edge_types", summary_.stores_edge_types() ? 1 : 0);
    open(features, "edge_features", columns);
    if (!weights && !types && !features) return;
    for (Count first = 0; first < edges; first += rows_per_block(columns)) {
      const Count count = std::min(rows_per_block(columns), edges - first);
      EdgeData block{.features = {columns}};
      if (weights) block.weights = weights->read<float>(first, count);
      if (types) block.types = types->read<std::int32_t>(first, count);
      if (features) block.features.values = features->read<float>(first * columns, count * columns);
      file_.require(are_edge_types(block.types, summary_), "edge_types");
      visit(std::move(block));
    }
  };
}

}  // namespace halognn
