#include "graph/dataset_file.h"

#include <fmt/format.h>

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

Graph DatasetFile::read_graph() const { return {read_offsets(), read_sources(0, summary_.edges)}; }

std::vector<Count> DatasetFile::read_offsets() const {
  if (summary_.nodes > max_nodes)
    file_.reject(fmt::format("has {} nodes, over the limit of {}", summary_.nodes, max_nodes));
  std::vector<Count> offsets = file_.read<Count>("sources_offsets");
  file_.require(are_offsets(offsets, summary_.nodes, summary_.edges), "sources");
  return offsets;
}

std::vector<PackedId> DatasetFile::read_sources(Count first_edge, Count end_edge) const {
  auto sources = read_rows<PackedId>(file_, "sources", {summary_.edges, first_edge, end_edge}, 1);
  file_.require(all_below(sources, summary_.nodes), "sources");
  return sources;
}

NodeData DatasetFile::read_node_data() const { return read_nodes(file_, summary_.nodes, summary_); }

ListedPairs DatasetFile::read_pairs(Count first, Count end) const {
  const RowRange pairs{summary_.pairs, first, end};
  std::vector<PackedId> ends = read_rows<PackedId>(file_, "pair_ends", pairs, 2);
  file_.require(all_below(ends, summary_.nodes), "pair_ends");
  return {std::move(ends), read_pair_data(file_, pairs, summary_)};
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

EdgeData DatasetFile::read_edge_data(Count first_edge, Count end_edge) const {
  const Count columns = summary_.edge_features;
  if (first_edge == end_edge) return {.features = {columns}};
  const RowRange edges{summary_.edges, first_edge, end_edge};
  EdgeData data{
      read_rows<float>(file_, "edge_weights", edges, summary_.weighted ? 1 : 0),
      read_rows<std::int32_t>(file_, "edge_types", edges, summary_.stores_edge_types() ? 1 : 0),
      {columns, read_rows<float>(file_, "edge_features", edges, columns)}};
  file_.require(are_edge_types(data.types, summary_), "edge_types");
  return data;
}

}  // namespace halognn
