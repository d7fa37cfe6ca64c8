// What follows the logits: the training losses, and predictions.
#pragma once

#include <cstdint>
#include <span>

#include "base/slab_matrix.h"
#include "dense/link_losses.h"

namespace halognn {

// Returns `scale` times the summed softmax loss of the rows whose label is not negative, each times
// its class's weight, and replaces the logits by its gradient.
double cross_entropy(const SlabMatrix& logits, std::span<const std::int64_t> labels,
                     std::span<const float> class_weights, float scale);

// The same for the BinaryLoss of every entry.
double binary_cross_entropy(const SlabMatrix& logits, const SlabMatrix& answers,
                            std::span<const float> yes_weights, float scale);

// The same for the RegressionLoss of every entry. The targets are row-major.
double target_loss(const SlabMatrix& logits, std::span<const float> targets, bool absolute,
                   float scale);

// The total over the listed pairs.
double link_loss(const LinkLosses<std::span<float>, std::span<std::int64_t>>& pairs);

// Each row's most likely class, the first of equals, with its probability and its logit. The logits
// may come in parts, in order: they are those from `first_column` on, and join what has been found.
void classify(const SlabMatrix& logits, Count first_column, std::span<std::int64_t> classes,
              std::span<float> probabilities, std::span<float> largest);

}  // namespace halognn
