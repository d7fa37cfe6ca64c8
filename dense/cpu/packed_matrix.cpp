#include "dense/cpu/packed_matrix.h"

#include <atomic>

#include "base/shared_tasks.h"
#include "dense/cpu/packing.h"

namespace halognn {
namespace {

constexpr Count line_bytes = line_columns * sizeof(float);
// A larger matrix is gone from the cache before it is read.
constexpr Count uncached_slab_rows = Count{1} << 18;

Count tiles_in(const SlabMatrix& shape) {
  return shape.slab_count() * divide_up(shape.rows, tile_rows);
}

// A line for the count of values comes first, then the runs, and then the masks.
Count masks_start(const SlabMatrix& shape) {
  return line_bytes + tiles_in(shape) * 2 * Count{sizeof(Count)};
}
Count values_start(const SlabMatrix& shape) {
  return round_up(masks_start(shape) + shape.slab_count() * shape.rows * Count{sizeof(NonZeros)},
                  line_bytes);
}

template <class T>
T* at_byte(const SlabMatrix& matrix, Count offset) {
  return reinterpret_cast<T*>(static_cast<std::byte*>(matrix.data) + offset);
}

}  // namespace

PackedMatrix::PackedMatrix(const SlabMatrix& matrix)
    : rows_(matrix.rows),
      slabs_(matrix.slab_count()),
      used_(at_byte<Count>(matrix, 0)),
      runs_(at_byte<Run>(matrix, line_bytes)),
      masks_(at_byte<NonZeros>(matrix, masks_start(matrix))),
      values_(at_byte<float>(matrix, values_start(matrix))) {}

Count PackedMatrix::most_bytes(const SlabMatrix& shape) {
  return values_start(shape) + shape.rows * shape.padded_columns() * Count{sizeof(float)} +
         line_bytes;
}

// Where a tile lands depends on the threads' timing, but no value does.
void PackedMatrix::store(Count slab, TileRange range, const TileValues& values, Count size) const {
  const Count room = round_up(size, line_columns);
  const Count first = std::atomic_ref(*used_).fetch_add(room, std::memory_order_relaxed);
  run_of(slab, range) = {first, size};
  copy_lines(values.data(), room, values_ + first, rows_ * slabs_ > uncached_slab_rows);
}

void PackedMatrix::copy_pattern(const PackedMatrix& from, Count slab, TileRange range) const {
  if (masks_ == from.masks_) return;
  run_of(slab, range) = from.run_of(slab, range);
  std::ranges::copy(from.masks(slab, range), masks(slab, range).begin());
}

// Calls visit(mask, values) for each of the rows.
template <class Visit>
void PackedMatrix::for_each_row(Count slab, std::span<const std::int64_t> rows, Visit visit) const {
  const NonZeros* masks = masks_ + slab * rows_;
  Count next = -tile_rows;
  float* values = nullptr;
  for (const Count row : rows) {
    if (row / tile_rows != next / tile_rows) {
      next = row / tile_rows * tile_rows;
      values = values_ + run_of(slab, {next, next}).first;
    }
    values += count_non_zeros({masks + next, masks + row});
    next = row;
    visit(masks[row], std::span(values, count_non_zeros({masks + row, 1})));
  }
}

void PackedMatrix::take_rows(const PackedMatrix& whole, std::span<const std::int64_t> rows) const {
  clear();
  share_rows(rows_, tile_rows, [&](Count first, Count end) {
    TileValues taken;
    for (Count slab = 0; slab < slabs_; ++slab) {
      NonZeros* mask = masks(slab, {first, end}).data();
      float* next = taken.data();
      whole.for_each_row(slab, rows.subspan(first, end - first),
                         [&](NonZeros found, std::span<const float> values) {
                           *mask++ = found;
                           next = std::ranges::copy(values, next).out;
                         });
      store(slab, {first, end}, taken, next - taken.data());
    }
  });
}

void PackedMatrix::add_to_rows(const PackedMatrix& whole,
                               std::span<const std::int64_t> rows) const {
  share_rows(rows_, tile_rows, [&](Count first, Count end) {
    for (Count slab = 0; slab < slabs_; ++slab) {
      const float* next = values(slab, {first, end}).data();
      whole.for_each_row(slab, rows.subspan(first, end - first),
                         [&](NonZeros /*mask*/, std::span<float> totals) {
                           for (float& total : totals) total += *next++;
                         });
    }
  });
}

}  // namespace halognn
