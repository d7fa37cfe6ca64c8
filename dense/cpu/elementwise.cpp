#include "dense/cpu/elementwise.h"

#include <array>

#include "base/memory/workspace.h"
#include "base/shared_tasks.h"
#include "dense/cpu/packing.h"
#include "dense/cpu/tile.h"

namespace halognn {
namespace {

constexpr Count pass_rows = 8 * tile_rows;

// Calls visit(slab, range, rows) for each tile of the slabs that hold some columns.
template <class Visit>
void for_each_tile(const SlabMatrix& matrix, Count first_column, Count width, Visit visit) {
  share_rows(matrix.rows, pass_rows, [&](Count first_of_pass, Count end_of_pass) {
    TileValues room;
    for (Count slab = first_column / slab_columns; slab * slab_columns < first_column + width;
         ++slab) {
      for (Count first = first_of_pass; first < end_of_pass; first += tile_rows) {
        const TileRange range{first, std::min(first + tile_rows, end_of_pass)};
        visit(slab, range, read_tile(matrix, slab, range, room.data()));
      }
    }
  });
}

// `values` are for consecutive columns, which may cross into another slab.
void write_columns(const float* values, Count size, float factor, bool accumulate,
                   const SlabMatrix& to, Count row, Count column) {
  std::array<float, slab_columns> sums{};
  for (Count piece = 0; size > 0; values += piece, column += piece, size -= piece) {
    piece = std::min(size, slab_columns - column % slab_columns);
    if (accumulate) to.read_piece(row, column, piece, sums.data());
    for (Count at = 0; at < piece; ++at)
      sums[at] = accumulate ? sums[at] + factor * values[at] : factor * values[at];
    to.write_piece(row, column, piece, sums.data());
  }
}

}  // namespace

void apply_epilogue(const SlabMatrix& input, const SlabMatrix& output, const Epilogue& epilogue,
                    Count first_column) {
  const PaddedEpilogue padded(epilogue, output);
  const bool bypass_cache = output.data != input.data && output.outgrows_cache();
  if (output.packed && first_column == 0) PackedMatrix(output).clear();
  for_each_tile(input, 0, input.columns, [&](Count slab, TileRange range, Panel rows) {
    store_tile(output, slab + first_column / slab_columns, range, rows.data, padded.get(),
               bypass_cache);
  });
}

void clear_padding(const SlabMatrix& matrix) {
  if (matrix.columns == matrix.padded_columns()) return;
  const Slab last = matrix.slab(matrix.slab_count() - 1);
  const Count line_bytes = line_columns * entry_bytes(matrix.precision);
  share_rows(matrix.rows, pass_rows, [&](Count first, Count end) {
    for (Count row = first; row < end; ++row)
      std::ranges::fill(last.bytes(row, row + 1).last(line_bytes), std::byte{0});
  });
}

void mask_gradient(const SlabMatrix& gradient, const SlabMatrix& activations, float scale) {
  for_each_tile(gradient, 0, gradient.columns, [&](Count index, TileRange range, Panel rows) {
    const Slab slab = activations.slab(index);
    store_masked({slab, range.first, range.end, rows.data, rows.width}, slab, scale);
  });
}

void pack_gradient(const LinearGradientJob& job, Count first_column) {
  const Count slab = first_column / slab_columns;
  for_each_tile(job.addend, 0, job.addend.columns,
                [&](Count /*index*/, TileRange range, Panel rows) {
                  TileValues kept;
                  pack_rows(PackedMatrix(job.input).masks(slab, range), rows, kept.data());
                  store_packed_gradient(job, slab, range, kept);
                });
}

void copy_columns(const SlabMatrix& from, Count from_column, const SlabMatrix& to, Count to_column,
                  Count width, bool accumulate, float factor) {
  const bool is_plain = !accumulate && factor == 1;
  for_each_tile(from, from_column, width, [&](Count slab, TileRange range, Panel rows) {
    const Count first = std::max(slab * slab_columns, from_column);
    const Count size = std::min((slab + 1) * slab_columns, from_column + width) - first;
    const Count target = first - from_column + to_column;
    const bool are_whole_slabs = size == from.columns_in(slab) && target % slab_columns == 0 &&
                                 size == to.columns_in(target / slab_columns);
    if (is_plain && are_whole_slabs)
      return store_tile(to, target / slab_columns, range, rows.data, {}, to.outgrows_cache());
    for (Count row = 0; row < range.rows(); ++row) {
      write_columns(rows.data + row * rows.width + first % slab_columns, size, factor, accumulate,
                    to, range.first + row, target);
    }
  });
}

void sum_columns(const SlabMatrix& matrix, std::span<float> sums) {
  // One subtotal a pass, added in order: the same bits for any number of threads.
  const WorkMatrix room(divide_up(matrix.rows, pass_rows), matrix.columns);
  const SlabMatrix& subtotals = room.view();
  for_each_tile(matrix, 0, matrix.columns, [&](Count slab, TileRange range, Panel rows) {
    float* subtotal = subtotals.slab(slab).row(range.first / pass_rows);
    if (range.first % pass_rows == 0) std::fill_n(subtotal, rows.width, 0.0F);
    add_column_sums(rows, range.rows(), subtotal);
  });
  share_rows(matrix.columns, line_columns, [&](Count first, Count end) {
    std::array<double, line_columns> totals{};
    for (Count row = 0; row < subtotals.rows; ++row) {
      const float* line = &subtotals.entry(row, first);
      for (Count at = 0; at < line_columns; ++at) totals[at] += line[at];
    }
    for (Count at = first; at < end; ++at) sums[at] = static_cast<float>(totals[at - first]);
  });
}

}  // namespace halognn
