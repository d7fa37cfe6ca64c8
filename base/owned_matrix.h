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
  // Returns false if it had that shape. Otherwise its values and its padding are undefined.
  bool reshape(const SlabMatrix& shape, Count bytes) {
    if (shape.rows == view_.rows && shape.columns == view_.columns && shape.packed == view_.packed)
      return false;
    if (bytes > std::ssize(memory_.as<std::byte>())) {
      memory_ = {};  // So that the two are never held together.
      memory_ = Mapping::zeroed(bytes);
    }
    view_ = shape;
    view_.data = memory_.as<std::byte>().data();
    return true;
  }

 private:
  SlabMatrix view_;
  Mapping memory_;
};

}  // namespace halognn
