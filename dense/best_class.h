// The most likely class among some of a row's logits. CPUs and GPUs share it.
#pragma once

#include <cmath>

#include "base/host_device.h"
#include "base/ids.h"

namespace halognn {

struct BestClass {
  Count column;
  float logit;
  float probability;  // In the softmax of those logits.

  // The same for these logits and some that follow them.
  [[nodiscard]] HALOGNN_HOST_DEVICE BestClass with(const BestClass& later) const {
    const BestClass& best = later.logit > logit ? later : *this;
    const BestClass& other = later.logit > logit ? *this : later;
    return {best.column, best.logit,
            1 / (1 / best.probability + std::exp(other.logit - best.logit) / other.probability)};
  }
};

}  // namespace halognn
