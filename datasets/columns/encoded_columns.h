// A table's features in a compact form, where a category is one number, and their expansion.
#pragma once

#include "base/memory/spool.h"
#include "graph/csr.h"
#include "graph/feature_stream.h"

namespace halognn {

// What becomes of one column.
struct ColumnEncoding {
  Count first = 0;  // Of its values in a compact row.
  Count width = 1;
  // A flag then follows its values. An unknown one stays NaN, for the model to fill.
  bool has_unknown = false;
  // For a column of categories: how many, and the features that each of its numbers sets.
  Count categories = 0;
  BasicCsr<std::int32_t> category_places;

  [[nodiscard]] Count features() const {
    return categories > 0 ? categories : width + (has_unknown ? 1 : 0);
  }
};

struct EncodedColumns {
  Count width = 0;  // Of a compact row.
  Spool<float> rows;
  std::vector<ColumnEncoding> encodings;

  [[nodiscard]] Count features() const;
  // These refer to this object.
  [[nodiscard]] Blocks<SparseMatrix> sparse_blocks() const;
  [[nodiscard]] Blocks<std::vector<float>> dense_blocks() const;
};

FeatureStream stored_features(const std::shared_ptr<const EncodedColumns>& kept);

}  // namespace halognn
