// The features of many nodes, a few rows at a time.
#pragma once

#include <optional>

#include "base/memory/blocks.h"
#include "graph/node_data.h"

namespace halognn {

struct FeatureStream {
  Count columns = 0;
  std::optional<Count> non_zeros;  // Set if the blocks are sparse.
  // There are none if there are no columns.
  Blocks<Features> blocks = [](const auto& /*visit*/) {};

  // The arrays of the whole matrix, as DenseMatrix and SparseMatrix have them.
  [[nodiscard]] Blocks<std::vector<float>> values() const;
  [[nodiscard]] Blocks<std::vector<Count>> offsets() const;
  [[nodiscard]] Blocks<std::vector<std::int32_t>> indices() const;
};

// The whole matrix, which has that many rows.
Features collected(const FeatureStream& stream, Count rows);

// Makes each dense row by fill(row, values), on all threads.
FeatureStream computed_features(Count rows, Count columns,
                                std::function<void(GlobalId, std::span<float>)> fill);

}  // namespace halognn
