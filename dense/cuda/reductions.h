// Sums over all rows. They use no atomics, so their order of addition is fixed.
#pragma once

#include <cstdint>

#include "base/cuda/context.h"
#include "dense/cuda/fold_kernels.h"
#include "dense/cuda/norm_kernels.h"
#include "dense/link_losses.h"

namespace halognn::gpu {

// Some sums over a matrix's rows. A kernel first sums each strip, which usually has the rows that
// are congruent to its number. A sum that is not wanted has an empty destination.
class ColumnSums {
 public:
  using Destinations = std::array<Span<float>, FinishSums::most_sums>;

  ColumnSums(Context& context, const MatrixView& matrix, const Destinations& destinations,
             std::optional<Count> strips = {});

  [[nodiscard]] Count strips() const { return all_.rows; }
  // It has a row for each strip, unless the sum is not wanted.
  [[nodiscard]] MatrixView subtotals(Count sum) const;
  void finish() const;

 private:
  Context& context_;
  Count columns_;
  Destinations destinations_;
  MatrixView all_;  // The subtotals side by side, so that they are folded together.
};

void sum_columns(Context& context, const MatrixView& matrix, Span<float> sums);

void run_norm(Context& context, const Norm& pass);

// See dense/cpu/classification.h.
void cross_entropy(Context& context, const MatrixView& logits, Span<std::int64_t> labels,
                   Span<float> class_weights, float scale, Span<float> loss);
void binary_cross_entropy(Context& context, const MatrixView& logits, const MatrixView& answers,
                          Span<float> yes_weights, float scale, Span<float> loss);
void target_loss(Context& context, const MatrixView& logits, Span<float> targets, bool absolute,
                 float scale, Span<float> loss);
void link_loss(Context& context, const LinkLosses<Span<float>, Span<std::int64_t>>& pairs,
               Span<float> loss);

}  // namespace halognn::gpu
