#include "model/inputs/feature_scaling.h"

#include <cmath>

#include "base/error.h"
#include "base/memory/budget.h"

namespace halognn {
namespace {

void divide_by_magnitude(std::span<float> row) {
  double sum = 0;
  for (const float value : row) sum += std::abs(value);
  if (sum == 0) return;
  for (float& value : row) value = static_cast<float>(value / sum);
}

float standardised(float value, Count column, const FeatureScaling& by) {
  if (!by.knots.empty()) return by.knots[column].score_of(value);
  return static_cast<float>((double{value} - by.means[column]) / by.deviations[column]);
}

void standardise(std::span<float> row, const FeatureScaling& by) {
  for (Count at = 0; at < std::ssize(row); ++at) row[at] = standardised(row[at], at, by);
}

SparseMatrix standardised(const SparseMatrix& given, const FeatureScaling& by) {
  std::vector<std::int32_t> centred;
  for (std::int32_t column = 0; column < given.columns; ++column) {
    if (standardised(0, column, by) != 0) centred.push_back(column);
  }
  SparseMatrix result{.columns = given.columns};
  for (Count row = 0; row < given.rows(); ++row) {
    const auto first = given.indices.begin() + given.offsets[row];
    const auto end = given.indices.begin() + given.offsets[row + 1];
    std::set_union(first, end, centred.begin(), centred.end(), std::back_inserter(result.indices));
    for (auto stored = first; result.values.size() < result.indices.size();) {
      const std::int32_t column = result.indices[result.values.size()];
      const bool is_stored = stored != end && *stored == column;
      result.values.push_back(
          standardised(is_stored ? given.values[stored++ - given.indices.begin()] : 0, column, by));
    }
    result.offsets.push_back(std::ssize(result.values));
  }
  return result;
}

}  // namespace

float Knots::score_of(float value) const {
  if (values.empty()) return value;
  const auto above = std::ranges::upper_bound(values, value) - values.begin();
  if (above == 0 || above == std::ssize(values)) return above == 0 ? scores.front() : scores.back();
  const double low = values[above - 1];
  const double share = (value - low) / (values[above] - low);
  return static_cast<float>(scores[above - 1] + share * (scores[above] - scores[above - 1]));
}

void fill_unknown(Features& features, const std::vector<float>& fills) {
  const auto* sparse = std::get_if<SparseMatrix>(&features);
  const Count columns = width_of(features);
  std::vector<float>& values =
      std::visit([](auto& matrix) -> std::vector<float>& { return matrix.values; }, features);
  for (Count at = 0; at < std::ssize(values); ++at) {
    if (!std::isnan(values[at])) continue;
    const Count column = sparse != nullptr ? sparse->indices[at] : at % columns;
    if (fills.empty()) {
      throw InputError(
          "the data has blanks in the model's feature {}, and this model keeps no means to fill "
          "them with; fill them in, or train again on a table",
          column + 1);
    }
    values[at] = fills[column];
  }
}

void normalise(Features& features, const FeatureScaling& scaling) {
  if (scaling.kind != Normalise::row && scaling.means.empty() && scaling.knots.empty()) return;
  if (auto* sparse = std::get_if<SparseMatrix>(&features)) {
    if (scaling.kind == Normalise::automatic || scaling.kind == Normalise::quantile) {
      *sparse = standardised(*sparse, scaling);
      return;
    }
    if (scaling.kind == Normalise::row) {
      const auto start = sparse->values.begin();
      for (Count row = 0; row < sparse->rows(); ++row)
        divide_by_magnitude({start + sparse->offsets[row], start + sparse->offsets[row + 1]});
      return;
    }
    // The dense matrix is held twice: on the host, and on the device.
    require_memory(sparse->rows(), 2 * sparse->columns * Count{sizeof(float)},
                   "centring the sparse features", "train with --normalize row");
    features = densified(*sparse);
  }
  auto& dense = std::get<DenseMatrix>(features);
#pragma omp parallel for schedule(static)
  for (Count first = 0; first < std::ssize(dense.values); first += dense.columns) {
    const auto row = std::span(dense.values).subspan(first, dense.columns);
    scaling.kind == Normalise::row ? divide_by_magnitude(row) : standardise(row, scaling);
  }
}

}  // namespace halognn
