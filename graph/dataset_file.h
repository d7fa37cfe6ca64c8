// A dataset on disk. Its parts are read apart, so that they need not be held at once.
#pragma once

#include <filesystem>

#include "graph/dataset.h"
#include "graph/hdf5_file.h"

namespace halognn {

DatasetSummary write_dataset(const std::filesystem::path& path, const Dataset& dataset);

class DatasetFile {
 public:
  explicit DatasetFile(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  [[nodiscard]] const DatasetSummary& summary() const { return summary_; }
  [[nodiscard]] Graph read_graph() const;
  [[nodiscard]] ListedPairs read_pairs() const;
  // Without features.
  [[nodiscard]] NodeData read_node_data() const;
  // Of that data, in memory.
  [[nodiscard]] Count node_data_bytes() const;
  // These two refer to this object.
  [[nodiscard]] FeatureStream features() const;
  // In the graph's order. There are no blocks if the edges have no data.
  [[nodiscard]] Blocks<EdgeData> edge_data() const;

 private:
  Hdf5Reader file_;
  DatasetSummary summary_;
};

}  // namespace halognn
