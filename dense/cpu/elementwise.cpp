#include "dense/cpu/elementwise.h"

#include <array>

#include "base/memory/workspace.h"
#include "base/shared_tasks.h"
#include "dense/cpu/tile_passes.h"

namespace halognn {
namespace {

constexpr Count pass_rows = 8 * tile_rows;

// Calls visit(block) with the values of `from` and the slabs of `to`.
template <class Visit>
void for_each_block(const SlabMatrix& from, const SlabMatrix& to, Visit visit) {
  constexpr Count block_rows = 32;
  share_rows(to.rows, pass_rows, [&](Count first_of_pass, Count end_of_pass) {
    alignas(64) std::array<float, block_rows * slab_columns> room;
    for (Count index = 0; index < to.slab_count(); ++index) {
      const Slab source = from.slab(index);
      for (Count first = first_of_pass; first < end_of_pass; first += block_rows) {
        const Count end = std::min(first + block_rows, end_of_pass);
        visit(SlabBlock{to.slab(index), first, end, as_floats(source, first, end, room.data()),
                        source.width});
      }
    }
  });
}

}  // namespace

void apply_epilogue(const SlabMatrix& input, const SlabMatrix& output, const Epilogue& epilogue) {
  const PaddedEpilogue padded(epilogue, output);
  const bool bypass_cache = output.data != input.data && output.outgrows_cache();
  for_each_block(input, output, [&](const SlabBlock& block) {
    store_finished(block, padded.get(), bypass_cache);
  });
}

void mask_gradient(const SlabMatrix& gradient, const SlabMatrix& activations, float scale) {
  for_each_block(gradient, activations,
                 [&](const SlabBlock& block) { store_masked(block, block.slab, scale); });
}

void copy_columns(const SlabMatrix& from, Count from_column, const SlabMatrix& to, Count to_column,
                  Count width, bool accumulate, float factor) {
  share_rows(to.rows, pass_rows, [&](Count first, Count end) {
    std::array<float, slab_columns> values;
    std::array<float, slab_columns> before;
    for (Count done = 0, size = 0; done < width; done += size) {
      const Count source = from_column + done;
      const Count target = to_column + done;
      size = std::min({width - done, slab_columns - source % slab_columns,
                       slab_columns - target % slab_columns});
      for (Count row = first; row < end; ++row) {
        from.read_piece(row, source, size, values.data());
        for (Count at = 0; at < size; ++at) values[at] *= factor;
        if (accumulate) {
          to.read_piece(row, target, size, before.data());
          for (Count at = 0; at < size; ++at) values[at] += before[at];
        }
        to.write_piece(row, target, size, values.data());
      }
    }
  });
}

void sum_columns(const SlabMatrix& matrix, std::span<float> sums) {
  // One subtotal a pass, added in order: the same bits for any number of threads.
  const WorkMatrix room(divide_up(matrix.rows, pass_rows), matrix.columns);
  const SlabMatrix& subtotals = room.view();
  share_rows(matrix.rows, pass_rows, [&](Count first, Count end) {
    for (Count index = 0; index < matrix.slab_count(); ++index) {
      float* subtotal = subtotals.slab(index).row(first / pass_rows);
      std::fill_n(subtotal, matrix.slab(index).width, 0.0F);
      add_column_sums(matrix.slab(index), first, end, subtotal);
    }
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
