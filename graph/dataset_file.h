// A dataset on disk. Its parts are read apart, so that they need not be held at once.
//
// Its header's `format` is "halognn dataset". Beside the arrays of graph/stored_parts.h, it has:
//
//   sources        A list: for each node, the sorted sources of the edges that end there. They are
//                  int32, or int64 if there are 2^31 nodes or more.
//   edge_weights   float32. This and the next two follow the order of `sources`, and are absent if
//                  the edges have none, as always in version 1.
//   edge_types     int32 places in the header's `edge_type_names`, or 0 where that is empty. If the
//                  header has `later_edges`, an edge that came after the training examples has
//                  65,536 added.
//   edge_features  float32, a row for each edge.
//   pair_ends      The source and the target of each pair in turn, in the type of `sources`.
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
