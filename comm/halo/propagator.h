// One direction of one layer's aggregation in training, in each of the exchange modes.
#pragma once

#include <memory>

#include "comm/halo/exchange.h"

namespace halognn {

struct PropagationStep {
  Count epoch;  // From 1, rising by one.
  Encoding encoding;
  MatrixId input;
  MatrixId output;
  bool accumulate;
};

class Propagator {
 public:
  virtual ~Propagator() = default;
  virtual void run(const PropagationStep& step) = 0;
};

// What delayed exchange carries from one epoch to the next.
class StaleRows {
 public:
  struct Rows {
    MatrixId matrix;
    Count columns;
    std::span<const LocalId> vertices;  // They have a row each. An empty list means all.
  };

  virtual ~StaleRows() = default;
  // Collective. Finishes the slices that are on their way. They still take effect in their epochs.
  virtual void settle() = 0;
  // Once the slices are settled, these matrices are the whole state.
  [[nodiscard]] virtual std::vector<Rows> matrices() const = 0;
  // Goes on from the state that the caller has put in the matrices.
  virtual void resume_after(Count epoch) = 0;
};

std::unique_ptr<Propagator> exact_propagator(std::shared_ptr<Exchange> exchange);

// Aggregates over `local` and sends nothing. With `first_epoch`, epoch 1 uses that.
std::unique_ptr<Propagator> local_propagator(Device& device, Adjacency local,
                                             std::shared_ptr<Exchange> first_epoch);

struct DelayedSetup {
  Adjacency local;   // L, the rescaled interior block.
  Route correction;  // A - L.
  Count rows;
  Count width;
  Count delay;
  std::span<const LocalId> vertices;
};

// y = L z + C, where each epoch renews one of `delay` slices of C's columns. It is also StaleRows.
std::unique_ptr<Propagator> delayed_propagator(HaloLink& link, const DelayedSetup& setup);

}  // namespace halognn
