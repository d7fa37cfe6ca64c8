// A run of a matrix's rows, as the block kernels take them.
#pragma once

#include <array>
#include <vector>

#include "base/memory/workspace.h"
#include "dense/cpu/block_kernels.h"
#include "dense/cpu/tile_passes.h"

namespace halognn {

// One slab of a tile in float32: the matrix's own rows if they have that form, or a copy in `room`.
Panel read_tile(const SlabMatrix& matrix, Count slab, TileRange range, float* room);

// A tile's rows within float32 slabs of some height.
struct TileRows {
  float* data;
  Count height;
  Count first;

  [[nodiscard]] float* at(Count row, Count first_column, Count slab_width) const {
    return data + first_column * height + (first + row) * slab_width;
  }
};

// Gives each thread a matrix's tiles in that form.
class TileReader {
 public:
  explicit TileReader(const SlabMatrix& source)
      : matrix_(source), room_(is_in_place() ? 0 : tile_rows, source.columns) {}

  [[nodiscard]] const SlabMatrix& matrix() const { return matrix_; }
  // Comes before slab(), on the same thread.
  void load(TileRange range) const {
    for (Count index = 0; index < matrix_.slab_count(); ++index)
      read_tile(matrix_, index, range, room_.mine().slab(index).row(0));
  }
  [[nodiscard]] Panel slab(Count index, TileRange range) const;
  [[nodiscard]] TileRows loaded(TileRange range) const {
    load(range);
    if (!is_in_place()) return {room_.my_floats(), tile_rows, 0};
    return {static_cast<float*>(matrix_.data), matrix_.rows, range.first};
  }

 private:
  [[nodiscard]] bool is_in_place() const {
    return matrix_.precision == Precision::fp32 && !matrix_.packed;
  }

  SlabMatrix matrix_;
  ThreadMatrices room_;
};

// One slab of a tile as the left factor of products. The reader must have loaded it, unless it is
// packed and skips its zeros.
class TileFactor {
 public:
  TileFactor(const TileReader& reader, Count index, TileRange range, bool skip_zeros);

  // Unless it skips its zeros, only a packed matrix has them.
  [[nodiscard]] std::span<const NonZeros> masks() const { return std::span(masks_).first(rows_); }
  [[nodiscard]] Block by_row() const;
  // For a run of 64 rows. To skip zeros, the masks must first be transposed.
  [[nodiscard]] Block by_column(Count first_row, bool skip_zeros) const;
  void transpose_masks();

 private:
  Panel values_;
  const float* packed_values_ = nullptr;
  Count rows_;
  Count columns_;
  bool skip_zeros_;
  std::array<NonZeros, tile_rows> column_masks_{};
  std::array<NonZeros, tile_rows> masks_{};
};

// Deals the next tile's memory out to this tile's kernel calls, which fetch it as they compute.
class Lookahead {
 public:
  Lookahead(const std::vector<SlabMatrix>& matrices, TileRange current, Count calls);

  Upcoming take();

 private:
  [[nodiscard]] Upcoming bytes_of(const SlabMatrix& matrix, Count slab) const;

  const std::vector<SlabMatrix>& matrices_;
  TileRange next_;
  Count calls_;
  Count all_bytes_ = 0;
  Count share_bytes_ = 0;
  std::size_t matrix_ = 0;
  Count slab_ = 0;
  Upcoming left_;
};

}  // namespace halognn
