// The features in a dataset's or a shard's file, dense or sparse, for reading by runs of rows.
#pragma once

#include <optional>

#include "graph/feature_stream.h"
#include "graph/hdf5_file.h"

namespace halognn {

// It refers to the file.
class StoredFeatures {
 public:
  StoredFeatures(const Hdf5Reader& file, Count rows, Count columns);

  // The bounds of runs with about so many values. There is no run if there are no columns.
  [[nodiscard]] std::vector<GlobalId> bounds(Count values) const;
  [[nodiscard]] Features read(GlobalId first_row, GlobalId end_row) const;

 private:
  const Hdf5Reader& file_;
  Count rows_;
  Count columns_;
  Hdf5Array values_;
  std::optional<Hdf5Array> indices_;  // Only sparse features have these two.
  std::vector<Count> offsets_;
};

// It refers to the file.
FeatureStream stream_features(const Hdf5Reader& file, Count rows, Count columns);

}  // namespace halognn
