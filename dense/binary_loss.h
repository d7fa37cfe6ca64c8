// The loss of one yes-or-no answer, as every back end computes it.
#pragma once

#include <cmath>

#include "base/host_device.h"

namespace halognn {

struct BinaryLoss {
  float loss = 0;
  float gradient = 0;  // With respect to the logit.

  // `answer` is 1, 0, or negative if it is not to count. A yes weighs `yes_weight`.
  HALOGNN_HOST_DEVICE BinaryLoss(float logit, float answer, float yes_weight) {
    if (answer < 0) return;
    const float weight = answer > 0 ? yes_weight : 1;
    const float against = answer > 0 ? -logit : logit;
    const float small = std::exp(-std::abs(against));
    loss = weight * ((against < 0 ? 0 : against) + std::log1p(small));
    gradient = (answer > 0 ? -weight : weight) * (against < 0 ? small : 1) / (1 + small);
  }
};

}  // namespace halognn
