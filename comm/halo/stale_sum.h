// A sum of a training pass that uses rows of earlier epochs, which a checkpoint must keep.
#pragma once

#include "dense/wire.h"
#include "device/device.h"

namespace halognn {

class StaleSum {
 public:
  // A matrix that is carried from one epoch to the next.
  struct Rows {
    MatrixId matrix;
    Count rows;
    Count columns;
    std::span<const LocalId> vertices;  // They have a row each, if only some vertices do.
  };

  StaleSum() = default;
  StaleSum(const StaleSum&) = delete;
  StaleSum& operator=(const StaleSum&) = delete;
  virtual ~StaleSum() = default;

  // Collective. Epochs count from 1, and rise by one.
  virtual void forward(Count epoch, const Encoding& encoding, MatrixId input, MatrixId output,
                       bool accumulate) = 0;
  // Collective. Finishes the rows that are on their way. They still take effect in their epochs.
  virtual void settle() = 0;
  // Once the rows are settled, these matrices are the whole state.
  [[nodiscard]] virtual std::vector<Rows> matrices() const = 0;
  // Goes on from the state that the caller has put in the matrices.
  virtual void resume_after(Count epoch) = 0;
};

}  // namespace halognn
