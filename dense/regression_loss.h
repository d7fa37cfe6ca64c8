// The loss of one predicted number, as every back end computes it.
#pragma once

#include <cmath>

#include "base/host_device.h"

namespace halognn {

struct RegressionLoss {
  float loss = 0;
  float gradient = 0;  // With respect to the prediction.

  // A target that is NaN does not count. The error is squared unless it is `absolute`.
  HALOGNN_HOST_DEVICE RegressionLoss(float prediction, float target, bool absolute) {
    if (target != target) return;  // NOLINT(misc-redundant-expression)
    const float error = prediction - target;
    const float sign = error > 0 ? 1.0F : error < 0 ? -1.0F : 0.0F;
    loss = absolute ? std::abs(error) : error * error;
    gradient = absolute ? sign : 2 * error;
  }
};

}  // namespace halognn
