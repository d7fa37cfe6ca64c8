// A float matrix stored by its non-zeros, row by row, such as bag-of-words features.
#pragma once

#include <cstdint>
#include <vector>

#include "base/ids.h"

namespace halognn {

struct SparseMatrix {
  Count columns = 0;
  std::vector<Count> offsets{0};
  std::vector<std::int32_t> indices;  // Strictly ascending within a row.
  std::vector<float> values;

  [[nodiscard]] Count rows() const { return std::ssize(offsets) - 1; }
  bool operator==(const SparseMatrix&) const = default;
};

}  // namespace halognn
