// A zeroed slab matrix with its memory.
#pragma once

#include "base/memory/mapping.h"
#include "base/slab_matrix.h"

namespace halognn {

class OwnedMatrix {
 public:
  OwnedMatrix(Count rows, Count columns, Precision precision = Precision::fp32)
      : view_{nullptr, rows, columns, precision}, memory_(Mapping::zeroed(view_.bytes())) {
    view_.data = memory_.as<std::byte>().data();
  }

  [[nodiscard]] const SlabMatrix& view() const { return view_; }

 private:
  SlabMatrix view_;
  Mapping memory_;
};

}  // namespace halognn
