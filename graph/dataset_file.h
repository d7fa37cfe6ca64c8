// A dataset on disk. Its parts are read apart, so that they need not be held at once.
#pragma once

#include <filesystem>
#include <memory>

#include "graph/dataset.h"
#include "graph/stored_features.h"

namespace halognn {

DatasetSummary write_dataset(const std::filesystem::path& path, const Dataset& dataset);

class DatasetFile {
 public:
  explicit DatasetFile(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  [[nodiscard]] const DatasetSummary& summary() const { return summary_; }
  [[nodiscard]] Graph read_graph() const;
  // The graph's two arrays.
  [[nodiscard]] std::vector<Count> read_offsets() const;
  [[nodiscard]] std::vector<PackedId> read_sources(Count first_edge, Count end_edge) const;
  [[nodiscard]] EdgeData read_edge_data(Count first_edge, Count end_edge) const;
  // The dataset must have pairs.
  [[nodiscard]] ListedPairs read_pairs(Count first, Count end) const;
  // Without features.
  [[nodiscard]] NodeData read_node_data() const;
  // Of that data, in memory.
  [[nodiscard]] Count node_data_bytes() const;
  // These two refer to this object.
  [[nodiscard]] FeatureStream features() const;
  [[nodiscard]] std::unique_ptr<StoredFeatures> open_features() const {
    return std::make_unique<StoredFeatures>(file_, summary_.nodes, summary_.features);
  }

 private:
  Hdf5Reader file_;
  DatasetSummary summary_;
};

}  // namespace halognn
