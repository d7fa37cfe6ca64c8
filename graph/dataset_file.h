// A dataset on disk. Edges and vertex data are read apart, so that they need not be held at once.
#pragma once

#include <filesystem>

#include "graph/dataset.h"
#include "graph/hdf5_file.h"

namespace halognn {

DatasetSummary write_dataset(const std::filesystem::path& path, const Dataset& dataset);

class DatasetFile {
 public:
  explicit DatasetFile(const std::filesystem::path& path);

  [[nodiscard]] const DatasetSummary& summary() const { return summary_; }
  [[nodiscard]] Graph read_graph() const;
  // In the graph's order.
  [[nodiscard]] EdgeData read_edge_data() const;
  [[nodiscard]] NodeData read_node_data() const;

 private:
  Hdf5Reader file_;
  DatasetSummary summary_;
};

}  // namespace halognn
