// A run of a matrix's rows, as the block kernels take them.
#pragma once

#include <array>
#include <vector>

#include "base/memory/workspace.h"
#include "dense/cpu/block_kernels.h"
#include "dense/cpu/tile_passes.h"

namespace halognn {

struct TileRange {
  Count first;
  Count end;

  [[nodiscard]] Count rows() const { return end - first; }
};

// Gives each thread a matrix's tiles in float32.
class TileReader {
 public:
  explicit TileReader(const SlabMatrix& source)
      : matrix_(source),
        room_(source.precision == Precision::fp32 ? 0 : tile_rows, source.columns) {}

  [[nodiscard]] const SlabMatrix& matrix() const { return matrix_; }
  // Comes before slab(), on the same thread.
  void load(TileRange range) const;
  [[nodiscard]] Panel slab(Count index, TileRange range) const;

 private:
  SlabMatrix matrix_;
  ThreadMatrices room_;
};

// One slab of a tile as the left factor of products.
class TileFactor {
 public:
  TileFactor(const TileReader& reader, Count index, TileRange range, bool skip_zeros);

  [[nodiscard]] std::span<const NonZeros> masks() const { return std::span(masks_).first(rows_); }
  [[nodiscard]] Block by_row() const {
    return {values_.data, rows_, columns_, values_.width, 1, skip_zeros_ ? masks_.data() : nullptr};
  }

  // Calls visit(first row within the tile, block of columns) for each run of 64 rows.
  template <class Visit>
  void by_column(Visit visit) const {
    for (Count first = 0; first < rows_; first += slab_columns) {
      std::array<NonZeros, slab_columns> bits;
      if (skip_zeros_) bits = transposed_masks(first);
      visit(first, Block{values_.data + first * values_.width, columns_,
                         std::min(slab_columns, rows_ - first), 1, values_.width,
                         skip_zeros_ ? bits.data() : nullptr});
    }
  }

 private:
  [[nodiscard]] std::array<NonZeros, slab_columns> transposed_masks(Count first) const;

  Panel values_;
  Count rows_;
  Count columns_;
  bool skip_zeros_;
  std::array<NonZeros, tile_rows> masks_{};
};

// Deals the next tile's memory out to this tile's kernel calls, so that reading overlaps
// arithmetic.
class Lookahead {
 public:
  Lookahead(const std::vector<TileReader>& readers, TileRange current, Count calls);

  Upcoming take();

 private:
  const std::vector<TileReader>& readers_;
  TileRange next_;
  Count share_bytes_ = 0;
  std::size_t reader_ = 0;
  Count slab_ = 0;
  Upcoming left_;
};

}  // namespace halognn
