#include "base/slab_matrix.h"

#include <stdexcept>

namespace halognn {
namespace {

constexpr Count smallest_parallel_copy = 1 << 16;

// Calls copy(place in the slab, offset in the row-major values, length) for each piece of a row.
template <class Copy>
void for_each_piece(const SlabMatrix& matrix, Count first_row, Count value_count, Copy copy) {
  if (value_count == 0) return;
  const Count row_count = value_count / matrix.columns;
  if (value_count % matrix.columns != 0 || first_row < 0 || first_row + row_count > matrix.rows) {
    throw std::out_of_range("a copy does not cover whole rows of its matrix");
  }
#pragma omp parallel for schedule(static) if (value_count >= smallest_parallel_copy)
  for (Count row = 0; row < row_count; ++row) {
    for (Count index = 0; index < matrix.slab_count(); ++index) {
      const Slab slab = matrix.slab(index);
      copy(slab.row(first_row + row), row * matrix.columns + slab.first_column,
           std::min(slab.width, matrix.columns - slab.first_column));
    }
  }
}

}  // namespace

void SlabMatrix::write_rows(Count first_row, std::span<const float> values) const {
  for_each_piece(*this, first_row, std::ssize(values), [&](float* piece, Count offset, Count size) {
    std::copy_n(values.data() + offset, size, piece);
  });
}

void SlabMatrix::read_rows(Count first_row, std::span<float> values) const {
  for_each_piece(*this, first_row, std::ssize(values),
                 [&](const float* piece, Count offset, Count size) {
                   std::copy_n(piece, size, values.data() + offset);
                 });
}

}  // namespace halognn
