// The graph as a step sees it: an aggregation over the whole graph, on this rank's vertices.
#pragma once

#include "comm/halo/delayed_sum.h"

namespace halognn {

enum class Way { forward, backward };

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

// It trains in the chosen mode and wire. Every other pass is exact, in float32.
struct Aggregator {
  // One direction of a training pass. With `local` edges it sums only those and sends nothing,
  // except in a first epoch for which it has an exchange.
  struct Path {
    std::shared_ptr<Exchange> exchange;
    Adjacency local;
  };

  Device& device;
  Encoding encoding;
  std::shared_ptr<Exchange> exact;
  Path forward;
  Path backward;
  std::unique_ptr<DelayedSum> delayed;  // If it is set, it takes the place of the forward path.

  // Collective. With `accumulate` it adds to the output.
  void run(const Pass& pass, Way way, MatrixId input, MatrixId output, bool accumulate) {
    if (!pass.training) return exact->run({}, input, output, accumulate);
    const Encoding own{encoding.wire, derive_key(encoding.key, pass.epoch, way)};
    if (delayed && way == Way::forward)
      return delayed->run(pass.epoch, own, input, output, accumulate);
    auto& [exchange, local] = way == Way::forward ? forward : backward;
    if (!local.id() || (exchange && pass.epoch == 1))
      return exchange->run(own, input, output, accumulate);
    exchange.reset();
    device.submit(op::Aggregate{local, input, output, accumulate});
  }
};

struct AggregatorUse {
  Count width = 0;
  bool trains = false;  // Otherwise it never sees a training pass.
  bool needs_backward = false;
  bool last_layer = false;
  bool training_rows_only = false;  // A training pass reads the output at no others.
};

}  // namespace halognn
