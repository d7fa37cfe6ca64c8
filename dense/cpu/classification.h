// Softmax over each row of logits: the training loss, and predictions.
#pragma once

#include <cstdint>
#include <span>

#include "base/slab_matrix.h"

namespace halognn {

// Returns `scale` times the summed loss of the rows whose label is not negative, and replaces the
// logits by its gradient.
double cross_entropy(const SlabMatrix& logits, std::span<const std::int64_t> labels, float scale);

// Each row's most likely class, the first of equals, and its probability.
void classify(const SlabMatrix& logits, std::span<std::int64_t> classes,
              std::span<float> probabilities);

}  // namespace halognn
