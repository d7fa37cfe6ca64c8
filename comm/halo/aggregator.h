// The graph as a step sees it: an aggregation over the whole graph, on this rank's vertices.
#pragma once

#include "device/ops.h"

namespace halognn {

class StaleRows;

struct Pass {
  bool training = false;
  Count epoch = 0;               // Training passes count from 1.
  bool fits_statistics = false;  // Batch norm measures the whole graph, and keeps what it finds.
};

// The rows of an aggregator's matrices. Only the aggregator of a type of edge may leave vertices
// out.
struct SummedRows {
  Count size;
  IntegersId vertices;  // It is null if no vertex is left out.
};

// Both calls are collective. With `accumulate` they add to their result.
class Aggregator {
 public:
  virtual ~Aggregator() = default;
  virtual void forward(const Pass& pass, MatrixId input, MatrixId output, bool accumulate) = 0;
  virtual void backward(MatrixId output_gradient, MatrixId input_gradient, bool accumulate) = 0;
  // Null unless its exchange is delayed.
  virtual StaleRows* stale_rows() = 0;
};

struct AggregatorUse {
  Count width = 0;
  bool trains = false;  // Otherwise it never sees a training pass.
  bool needs_backward = false;
  bool last_layer = false;
  bool training_rows_only = false;  // A training pass reads the output at no others.
};

}  // namespace halognn
