// Sums over all rows. They use no atomics, so their order of addition is fixed.
#pragma once

#include <cstdint>

#include "base/cuda/context.h"
#include "dense/cuda/pass_kernels.h"
#include "dense/link_losses.h"

namespace halognn::gpu {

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
