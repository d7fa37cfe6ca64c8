// What a message walk does with one edge's columns in one slab, for this CPU's instruction set.
#pragma once

#include "aggregate/message.h"
#include "base/ids.h"

namespace halognn {

struct LineKernels {
  // Folds the rule's terms into `totals`. An edge's gradient replaces them instead.
  void (*terms)(const float* source, const float* edge, const float* extreme, const float* gradient,
                float* totals, Count width);
  void (*fill)(float* values, Count width, float value);
  float (*sum)(const float* values, Count width);
};

LineKernels line_kernels(const MessageRule& rule);

}  // namespace halognn
