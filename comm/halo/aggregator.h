// The graph as a step sees it: an aggregation over the whole graph, on this rank's vertices.
#pragma once

#include "comm/halo/clone_sum.h"
#include "comm/halo/demand.h"
#include "comm/halo/exchange.h"

namespace halognn {

enum class Way { forward, backward };

struct Pass {
  bool training = false;
  Count epoch = 0;               // Training passes count from 1.
  bool fits_statistics = false;  // Batch norm measures the whole graph, and keeps what it finds.

  [[nodiscard]] bool measures_batches() const { return training || fits_statistics; }
};

// The rows of an aggregator's matrices. Only the aggregator of a type of edge may leave vertices
// out.
struct SummedRows {
  Count size;
  IntegersId vertices;  // It is null if no vertex is left out.
};

// One sum of one plan. A training plan's has the chosen mode and wire, and any other is exact.
struct Aggregator {
  // One direction of a pass. With `local` edges it sums only those and sends nothing, except in a
  // first epoch for which it has an exchange.
  struct Path {
    std::shared_ptr<Exchange> exchange;
    Adjacency local;
  };

  Device& device;
  Encoding encoding;
  Path forward;
  Path backward;
  std::unique_ptr<StaleSum> stale;  // If it is set, it takes the place of the forward path.
  CloneSum* of_clones = nullptr;    // The same sum, if it takes the place of the backward one too.
  Exchange* travelling = nullptr;

  // Collective. With `accumulate` it adds to the output. It needs the input no longer when it
  // returns, but the output is whole only after finish(), which must precede any other exchange.
  void start(const Pass& pass, Way way, MatrixId input, MatrixId output, bool accumulate) {
    const Encoding own{encoding.wire, derive_key(encoding.key, pass.epoch, way)};
    if (stale && way == Way::forward)
      return stale->forward(pass.epoch, own, input, output, accumulate);
    if (of_clones != nullptr) return of_clones->backward(pass.epoch, input, output, accumulate);
    auto& [exchange, local] = way == Way::forward ? forward : backward;
    if (!local.id() || (exchange && pass.epoch == 1)) {
      travelling = exchange.get();
      return exchange->start(own, input, output, accumulate);
    }
    exchange.reset();
    device.submit(op::Aggregate{local, input, output, accumulate});
  }
  void finish() {
    if (travelling == nullptr) return;
    travelling->relay();
    std::exchange(travelling, nullptr)->finish();
  }
};

struct AggregatorUse {
  Count width = 0;
  Reach reach;
  bool needs_backward = false;
  bool last_layer = false;
};

}  // namespace halognn
