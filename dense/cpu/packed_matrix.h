// A matrix that ReLU has left mostly zero, stored as a mask and the non-zeros for each row of a
// slab. Values fill the memory from its start, so that the pages past them are never touched.
#pragma once

#include <array>

#include "dense/cpu/block_kernels.h"

namespace halognn {

// With 256 columns, a tile and the weights fit half a megabyte of L2 cache.
inline constexpr Count tile_rows = 128;

struct TileRange {
  Count first;
  Count end;

  [[nodiscard]] Count rows() const { return end - first; }
};

// Room for one slab of a tile. Vectors may be read and written a little past its values.
struct alignas(64) TileValues : std::array<float, tile_rows * slab_columns + line_columns> {};

// Another view of a SlabMatrix that is packed. Each range must be one whole tile.
class PackedMatrix {
 public:
  explicit PackedMatrix(const SlabMatrix& matrix);

  // What it takes if it has no zeros.
  static Count most_bytes(const SlabMatrix& shape);

  [[nodiscard]] std::span<NonZeros> masks(Count slab, TileRange range) const {
    return {masks_ + slab * rows_ + range.first, masks_ + slab * rows_ + range.end};
  }
  // They follow each other, row after row.
  [[nodiscard]] std::span<float> values(Count slab, TileRange range) const {
    const Run& run = run_of(slab, range);
    return {values_ + run.first, values_ + run.first + run.size};
  }

  // Comes before the first tile is stored. Several threads may then store tiles, each of them once.
  void clear() const { *used_ = 0; }
  // The caller has set the tile's masks.
  void store(Count slab, TileRange range, const TileValues& values, Count size) const;
  // Gives a tile the masks of another matrix's, and room for as many values.
  void copy_pattern(const PackedMatrix& from, Count slab, TileRange range) const;

  // `rows` are in ascending order.
  void take_rows(const PackedMatrix& whole, std::span<const std::int64_t> rows) const;
  // These rows of `whole` have the same masks as this matrix.
  void add_to_rows(const PackedMatrix& whole, std::span<const std::int64_t> rows) const;

 private:
  struct Run {
    Count first;
    Count size;
  };

  [[nodiscard]] Run& run_of(Count slab, TileRange range) const {
    return runs_[slab * divide_up(rows_, tile_rows) + range.first / tile_rows];
  }
  template <class Visit>
  void for_each_row(Count slab, std::span<const std::int64_t> rows, Visit visit) const;

  Count rows_;
  Count slabs_;
  Count* used_;
  Run* runs_;
  NonZeros* masks_;
  float* values_;
};

}  // namespace halognn
