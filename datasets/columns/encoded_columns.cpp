#include "datasets/columns/encoded_columns.h"

#include <cmath>

#include "datasets/features.h"

namespace halognn {
namespace {

// Calls emit(feature, value), in order, for the features of a compact row that may not be zero.
template <class Emit>
void expand_row(const std::vector<ColumnEncoding>& encodings, const float* row, Emit emit) {
  Count start = 0;
  for (const ColumnEncoding& encoding : encodings) {
    const std::span values(row + encoding.first, encoding.width);
    if (encoding.categories == 0) {
      for (Count at = 0; at < encoding.width; ++at) emit(start + at, values[at]);
      if (encoding.has_unknown &&
          std::ranges::any_of(values, [](float value) { return std::isnan(value); }))
        emit(start + encoding.width, 1.0F);
    } else if (!std::isnan(values[0])) {
      for (const std::int32_t place : encoding.category_places[static_cast<Count>(values[0])])
        emit(start + place, 1.0F);
    }
    start += encoding.features();
  }
}

}  // namespace

Count EncodedColumns::features() const {
  Count all = 0;
  for (const ColumnEncoding& encoding : encodings) all += encoding.features();
  return all;
}

Blocks<SparseMatrix> EncodedColumns::sparse_blocks() const {
  return [this](const auto& visit) {
    rows.blocks(width)([&](const std::vector<float>& compact) {
      SparseMatrix block{.columns = features()};
      for (Count first = 0; first < std::ssize(compact); first += width) {
        expand_row(encodings, &compact[first], [&](Count feature, float value) {
          if (value == 0) return;
          block.indices.push_back(narrow<std::int32_t>(feature));
          block.values.push_back(value);
        });
        block.offsets.push_back(std::ssize(block.values));
      }
      visit(std::move(block));
    });
  };
}

Blocks<std::vector<float>> EncodedColumns::dense_blocks() const {
  return [this](const auto& visit) {
    const Count columns = features();
    const Count step = rows_per_block(std::max(columns, width)) * width;
    for (Count first = 0; first < rows.size(); first += step) {
      const std::vector<float> compact = rows.read(first, std::min(step, rows.size() - first));
      std::vector<float> block(std::ssize(compact) / width * columns);
      for (Count row = 0; row * width < std::ssize(compact); ++row) {
        expand_row(encodings, &compact[row * width],
                   [&](Count feature, float value) { block[row * columns + feature] = value; });
      }
      visit(std::move(block));
    }
  };
}

FeatureStream stored_features(const std::shared_ptr<const EncodedColumns>& kept) {
  const Count features = kept->features();
  if (features == 0) return {};
  Count non_zeros = 0;
  kept->rows.blocks(kept->width)([&](const std::vector<float>& compact) {
    for (Count first = 0; first < std::ssize(compact); first += kept->width) {
      expand_row(kept->encodings, &compact[first],
                 [&](Count /*feature*/, float value) { non_zeros += value != 0 ? 1 : 0; });
    }
  });
  if (is_sparse(non_zeros, kept->rows.size() / kept->width * features))
    return {features, non_zeros, [kept](const auto& visit) { kept->sparse_blocks()(visit); }};
  return {.columns = features, .blocks = [kept, features](const auto& visit) {
            kept->dense_blocks()([&](std::vector<float> block) {
              visit(DenseMatrix{features, std::move(block)});
            });
          }};
}

}  // namespace halognn
