#include "dense/cpu/tile.h"

#include "dense/cpu/packing.h"

namespace halognn {

Panel read_tile(const SlabMatrix& matrix, Count slab, TileRange range, float* room) {
  const Count width = matrix.width_of(slab);
  if (!matrix.packed) return {as_floats(matrix.slab(slab), range.first, range.end, room), width};
  const PackedMatrix packed(matrix);
  unpack_rows(packed.masks(slab, range), packed.values(slab, range).data(), room, width);
  return {room, width};
}

Panel TileReader::slab(Count index, TileRange range) const {
  return {is_in_place() ? matrix_.slab(index).row(range.first) : room_.mine().slab(index).row(0),
          matrix_.width_of(index)};
}

TileFactor::TileFactor(const TileReader& reader, Count index, TileRange range, bool skip_zeros)
    : values_(reader.slab(index, range)),
      rows_(range.rows()),
      columns_(reader.matrix().columns_in(index)),
      skip_zeros_(skip_zeros) {
  if (reader.matrix().packed) {
    const PackedMatrix packed(reader.matrix());
    std::ranges::copy(packed.masks(index, range), masks_.begin());
    packed_values_ = packed.values(index, range).data();
  } else if (skip_zeros) {
    find_non_zeros(values_, columns_, std::span(masks_).first(rows_));
  }
}

Block TileFactor::by_row() const {
  Block block{values_.data,  rows_, columns_,
              values_.width, 1,     skip_zeros_ ? masks_.data() : nullptr};
  if (skip_zeros_ && packed_values_ != nullptr) {
    block.values = packed_values_;
    block.packed_masks = block.masks;
  }
  return block;
}

Block TileFactor::by_column(Count first_row, bool skip_zeros) const {
  Block block{values_.data + first_row * values_.width,
              columns_,
              std::min(slab_columns, rows_ - first_row),
              1,
              values_.width,
              skip_zeros ? &column_masks_[first_row] : nullptr};
  if (skip_zeros && packed_values_ != nullptr) {
    block.values = packed_values_ + count_non_zeros(masks().first(first_row));
    block.packed_masks = &masks_[first_row];
  }
  return block;
}

// Swaps the off-diagonal quarters of ever smaller squares.
void TileFactor::transpose_masks() {
  column_masks_ = masks_;
  NonZeros low_halves = 0xffffffffU;
#pragma GCC unroll 6
  for (Count half = slab_columns / 2; half > 0; half /= 2, low_halves ^= low_halves << half) {
    for (Count square = 0; square < tile_rows; square += 2 * half) {
      for (Count row = square; row < square + half; ++row) {
        const NonZeros differing =
            ((column_masks_[row] >> half) ^ column_masks_[row + half]) & low_halves;
        column_masks_[row] ^= differing << half;
        column_masks_[row + half] ^= differing;
      }
    }
  }
}

Lookahead::Lookahead(const std::vector<SlabMatrix>& matrices, TileRange current, Count calls)
    : matrices_(matrices),
      next_{current.end, std::min(current.end + tile_rows, matrices.front().rows)},
      calls_(calls) {
  for (const SlabMatrix& matrix : matrices) {
    for (Count slab = 0; slab < matrix.slab_count(); ++slab) {
      all_bytes_ += std::ssize(bytes_of(matrix, slab));
      if (!matrix.packed) continue;
      const std::span masks = PackedMatrix(matrix).masks(slab, next_);
      for (std::size_t at = 0; at < masks.size(); at += 8) __builtin_prefetch(&masks[at], 0, 2);
    }
  }
}

Upcoming Lookahead::bytes_of(const SlabMatrix& matrix, Count slab) const {
  if (next_.rows() == 0) return {};
  if (matrix.packed) return std::as_bytes(PackedMatrix(matrix).values(slab, next_));
  return matrix.slab(slab).bytes(next_.first, next_.end);
}

Upcoming Lookahead::take() {
  if (left_.empty() && matrix_ < matrices_.size()) {
    const SlabMatrix& matrix = matrices_[matrix_];
    left_ = bytes_of(matrix, slab_);
    const Count shares = std::ssize(left_) * calls_ / std::max<Count>(all_bytes_, 1);
    share_bytes_ = divide_up(std::ssize(left_), std::max<Count>(shares, 1));
    slab_ = (slab_ + 1) % matrix.slab_count();
    if (slab_ == 0) ++matrix_;
  }
  const Upcoming share = left_.first(std::min(share_bytes_, std::ssize(left_)));
  left_ = left_.subspan(share.size());
  return share;
}

}  // namespace halognn
