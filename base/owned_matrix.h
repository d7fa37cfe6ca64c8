// A zeroed slab matrix with its memory.
#pragma once

#include "base/mapping.h"
#include "base/slab_matrix.h"

namespace halognn {

class OwnedMatrix {
 public:
  OwnedMatrix(Count rows, Count columns)
      : memory_(Mapping::zeroed(rows * round_up(columns, line_columns) * Count{sizeof(float)})),
        view_{memory_.as<float>().data(), rows, columns} {}

  [[nodiscard]] const SlabMatrix& view() const { return view_; }

 private:
  Mapping memory_;
  SlabMatrix view_;
};

// Turns a row-major [outputs, inputs] weight matrix into one with a row for each input.
inline OwnedMatrix transposed_weight(std::span<const float> weight, Count inputs) {
  OwnedMatrix transpose(inputs, std::ssize(weight) / inputs);
  const SlabMatrix& view = transpose.view();
  for (Count in = 0; in < inputs; ++in) {
    for (Count out = 0; out < view.columns; ++out) view.at(in, out) = weight[out * inputs + in];
  }
  return transpose;
}

}  // namespace halognn
