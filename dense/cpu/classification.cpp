#include "dense/cpu/classification.h"

#include <cmath>
#include <numeric>
#include <vector>

namespace halognn {
namespace {

constexpr Count block_rows = 512;

// Calls visit(column, entry) along one row.
template <class Visit>
void for_each_in_row(const SlabMatrix& matrix, Count row, Visit visit) {
  for (Count index = 0; index < matrix.slab_count(); ++index) {
    const Slab slab = matrix.slab(index);
    float* values = slab.row(row);
    const Count width = std::min(slab.width, matrix.columns - slab.first_column);
    for (Count at = 0; at < width; ++at) visit(slab.first_column + at, values[at]);
  }
}

double row_cross_entropy(const SlabMatrix& logits, Count row, Count label, float scale) {
  float largest = -HUGE_VALF;
  for_each_in_row(logits, row, [&](Count, float logit) { largest = std::max(largest, logit); });
  const float margin = largest - logits.at(row, label);
  float total = 0;
  for_each_in_row(logits, row, [&](Count, float& entry) {
    entry = std::exp(entry - largest);
    total += entry;
  });
  const float factor = scale / total;
  for_each_in_row(logits, row, [&](Count, float& entry) { entry *= factor; });
  logits.at(row, label) -= scale;
  return double{std::log(total)} + margin;
}

}  // namespace

double cross_entropy(const SlabMatrix& logits, std::span<const std::int64_t> labels, float scale) {
  std::vector<double> subtotals(divide_up(logits.rows, block_rows));
#pragma omp parallel for schedule(dynamic) if (logits.rows > block_rows)
  for (Count first = 0; first < logits.rows; first += block_rows) {
    double loss = 0;
    for (Count row = first; row < std::min(first + block_rows, logits.rows); ++row) {
      if (labels[row] >= 0) {
        loss += row_cross_entropy(logits, row, labels[row], scale);
      } else {
        for_each_in_row(logits, row, [](Count, float& entry) { entry = 0; });
      }
    }
    subtotals[first / block_rows] = loss;
  }
  return scale * std::accumulate(subtotals.begin(), subtotals.end(), 0.0);
}

void classify(const SlabMatrix& logits, std::span<std::int64_t> classes,
              std::span<float> probabilities) {
#pragma omp parallel for schedule(static) if (logits.rows > block_rows)
  for (Count row = 0; row < logits.rows; ++row) {
    float largest = -HUGE_VALF;
    Count best = 0;
    for_each_in_row(logits, row, [&](Count column, float logit) {
      if (logit <= largest) return;
      largest = logit;
      best = column;
    });
    float total = 0;
    for_each_in_row(logits, row, [&](Count, float logit) { total += std::exp(logit - largest); });
    classes[row] = best;
    probabilities[row] = 1 / total;
  }
}

}  // namespace halognn
