// A sum under delayed exchange: y = L z + C, where each epoch renews one of `delay` slices of C's
// columns. docs/exchange.md explains it.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "comm/halo/exchange.h"

namespace halognn {

class DelayedSum {
 public:
  struct Setup {
    Adjacency local;   // L, the rescaled interior block.
    Route correction;  // A - L.
    Count rows;
    Count width;
    Count delay;
    std::span<const LocalId> vertices;
  };

  // A matrix that is carried from one epoch to the next.
  struct Rows {
    MatrixId matrix;
    Count columns;
    std::span<const LocalId> vertices;  // They have a row each. An empty list means all.
  };

  DelayedSum(HaloLink& link, const Setup& setup);

  // Collective. Epochs count from 1, and rise by one.
  void run(Count epoch, const Encoding& encoding, MatrixId input, MatrixId output, bool accumulate);
  // Collective. Finishes the slices that are on their way. They still take effect in their epochs.
  void settle();
  // Once the slices are settled, these matrices are the whole state.
  [[nodiscard]] std::vector<Rows> matrices() const;
  // Goes on from the state that the caller has put in the matrices.
  void resume_after(Count epoch);

 private:
  enum class Stage { started, relayed, finished };

  struct Carrier {
    Exchange exchange;
    Matrix sums;
  };

  struct Slice {
    Count first_column;
    Count width;
    Count due_epoch;
    Carrier* carrier;
    Stage stage = Stage::started;

    void advance_to(Stage wanted);
  };

  void advance_slices(Count epoch);
  std::optional<Slice> slice_of(Count epoch);

  Device& device_;
  Setup setup_;
  Count lag_;  // Epochs from sending a slice to using it: one for each round of messages.
  Matrix correction_;
  std::unique_ptr<Exchange> first_epoch_;
  std::map<Count, Matrix> slice_inputs_;
  std::map<std::pair<Count, Count>, Carrier> carriers_;
  std::deque<Slice> travelling_;
};

}  // namespace halognn
