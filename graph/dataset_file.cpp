#include "graph/dataset_file.h"

#include "graph/stored_parts.h"

namespace halognn {
namespace {

constexpr StoredFormat dataset_format{"halognn dataset", 2};

}  // namespace

DatasetSummary write_dataset(const std::filesystem::path& path, const Dataset& dataset) {
  DatasetSummary summary = summarise(dataset);
  Hdf5Writer file(path);
  write_header(file, dataset_format, summary, {});
  write_csr(file, "sources", dataset.graph,
            std::in_range<std::int32_t>(summary.nodes) ? Element::int32 : Element::int64);
  if (summary.weighted) file.write("edge_weights", dataset.edges.weights);
  write_types_and_features(file, dataset.edges);
  write_nodes(file, dataset.nodes);
  file.close();
  return summary;
}

DatasetFile::DatasetFile(const std::filesystem::path& path)
    : file_(path, "give a dataset made by 'halognn import' or 'halognn generate'"),
      summary_(summary_in(read_header(file_, dataset_format))) {}

Graph DatasetFile::read_graph() const {
  return read_csr<GlobalId>(file_, "sources", summary_.nodes, summary_.nodes);
}

EdgeData DatasetFile::read_edge_data() const {
  EdgeData data = read_types_and_features(file_, summary_.edges, summary_);
  if (!summary_.weighted) return data;
  data.weights = file_.read<float>("edge_weights");
  file_.require(std::ssize(data.weights) == summary_.edges, "edge_weights");
  return data;
}

NodeData DatasetFile::read_node_data() const { return read_nodes(file_, summary_.nodes, summary_); }

}  // namespace halognn
