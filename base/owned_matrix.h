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

}  // namespace halognn
