#include "graph/stored_features.h"

#include "graph/spooled_graph.h"

namespace halognn {
namespace {

// Nothing for dense features, which must have that many entries.
std::optional<Count> non_zeros_in(const Hdf5Reader& file, Count entries) {
  const Count size = Hdf5Array(file, "features").size();
  if (file.has("feature_columns")) return size;
  file.require(size == entries, "features");
  return std::nullopt;
}

}  // namespace

StoredFeatures::StoredFeatures(const Hdf5Reader& file, Count rows, Count columns)
    : file_(file), rows_(rows), columns_(columns), values_(file, "features") {
  if (!non_zeros_in(file, rows * columns)) return;
  const Count indices = indices_.emplace(file, "feature_columns").size();
  offsets_ = file.read<Count>("feature_columns_offsets");
  file.require(are_offsets(offsets_, rows, indices), "feature_columns");
  file.require(values_.size() == indices, "features");
}

std::vector<GlobalId> StoredFeatures::bounds(Count values) const {
  if (!indices_ && columns_ == 0) return {0};
  return cut_rows(rows_, values,
                  [&](GlobalId row) { return indices_ ? row + offsets_[row] : row * columns_; });
}

Features StoredFeatures::read(GlobalId first_row, GlobalId end_row) const {
  if (!indices_)
    return DenseMatrix{columns_,
                       values_.read<float>(first_row * columns_, (end_row - first_row) * columns_)};
  const Count first = offsets_[first_row];
  const Count count = offsets_[end_row] - first;
  SparseMatrix block{columns_,
                     {offsets_.begin() + first_row, offsets_.begin() + end_row + 1},
                     indices_->read<std::int32_t>(first, count),
                     values_.read<float>(first, count)};
  for (Count& offset : block.offsets) offset -= first;
  file_.require(all_below(block.indices, columns_), "feature_columns");
  return block;
}

FeatureStream stream_features(const Hdf5Reader& file, Count rows, Count columns) {
  return {columns, non_zeros_in(file, rows * columns), [&file, rows, columns](const auto& visit) {
            const StoredFeatures features(file, rows, columns);
            const std::vector<GlobalId> bounds = features.bounds(block_values);
            for (std::size_t run = 1; run < bounds.size(); ++run)
              visit(features.read(bounds[run - 1], bounds[run]));
          }};
}

}  // namespace halognn
