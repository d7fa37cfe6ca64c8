// Operations on flat arrays of weights. `Values` is a handle or a back end's view, as in passes.h.
#pragma once

#include "base/host_device.h"
#include "base/ids.h"

namespace halognn {

// to = kept * to + factor * from, on runs of values that start a step apart.
template <class Values>
struct BlendValues {
  Values from;
  Values to;
  Count run = 0;
  float factor = 1;
  float kept = 0;
  Count runs = 1;
  Count from_step = 0;
  Count to_step = 0;

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return BlendValues<decltype(view(from))>{view(from), view(to), run,       factor,
                                             kept,       runs,     from_step, to_step};
  }

  HALOGNN_HOST_DEVICE void operator()(Count index, Count at) const {
    float& value = to[index * to_step + at];
    value = (kept == 0 ? 0 : kept * value) + factor * from[index * from_step + at];
  }
};

// result = left * right, for row-major matrices of weights. A transposed one is column-major.
template <class Values>
struct WeightProduct {
  Count rows = 0;
  Count depth = 0;
  Count columns = 0;
  Values left;
  Values right;
  Values result;
  bool left_transposed = false;
  bool right_transposed = false;

  [[nodiscard]] Count left_stride() const { return left_transposed ? rows : depth; }
  [[nodiscard]] Count right_stride() const { return right_transposed ? depth : columns; }

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return WeightProduct<decltype(view(left))>{
        rows,        depth,        columns,         view(left),
        view(right), view(result), left_transposed, right_transposed};
  }
};

}  // namespace halognn
