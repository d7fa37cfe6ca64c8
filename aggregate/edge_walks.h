// The operands of walks over an edge set. `Rows` is a matrix and `Values` an array, as a handle or
// as a back end's view, so these are both the device's operations and its kernels' arguments.
#pragma once

#include "aggregate/message.h"
#include "base/host_device.h"
#include "base/ids.h"

namespace halognn {

// One of an edge set's two orders.
template <class Ids, class Numbers>
struct EdgeOrder {
  Ids other_ends;
  Numbers numbers;  // Only by source.
  Count first_edge;
  bool by_source;

  [[nodiscard]] HALOGNN_HOST_DEVICE Count edge_at(Count at) const {
    return by_source ? numbers[at] : first_edge + at;
  }
};

// An edge's value is a row of `edge_vectors`, or else `heads` factors, each for an equal run of the
// columns. Its gradient has the same form, in `result` or in `factor_gradient`.
template <class Rows, class Values>
struct MessageWalk {
  MessageRule rule;
  Rows sources;
  Rows edge_vectors;
  Values edge_factors;
  Count heads = 0;
  Rows extremes;  // What `reduce` found, on all ranks together.
  Rows output_gradient;
  Rows result;
  Values factor_gradient;
  bool accumulate = false;

  [[nodiscard]] constexpr bool by_source() const {
    return rule.step == MessageStep::source_gradient;
  }

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    return MessageWalk<decltype(view(sources)), decltype(view(edge_factors))>{rule,
                                                                              view(sources),
                                                                              view(edge_vectors),
                                                                              view(edge_factors),
                                                                              heads,
                                                                              view(extremes),
                                                                              view(output_gradient),
                                                                              view(result),
                                                                              view(factor_gradient),
                                                                              accumulate};
  }
};

}  // namespace halognn
