#include "dense/cpu/picked_rows.h"

#include <cstring>

#include "base/shared_tasks.h"
#include "dense/cpu/packed_matrix.h"

namespace halognn {
namespace {

// Calls visit(in_part, in_whole) with the start of each line of entries that the two share.
template <class Entry, class Visit>
void for_each_line(const SlabMatrix& part, std::span<const std::int64_t> rows,
                   const SlabMatrix& whole, Visit visit) {
  constexpr Count task_rows = 2048;
  constexpr Count lookahead = 16;
  share_rows(part.rows, task_rows, [&](Count first, Count end) {
    for (Count index = 0; index < part.slab_count(); ++index) {
      const Slab some = part.slab(index);
      const Slab all = whole.slab(index);
      for (Count row = first; row < end; ++row) {
        const Entry* later = all.row<Entry>(rows[std::min(row + lookahead, end - 1)]);
        for (Count column = 0; column < some.width; column += line_columns) {
          __builtin_prefetch(later + column);
          visit(some.row<Entry>(row) + column, all.row<Entry>(rows[row]) + column);
        }
      }
    }
  });
}

}  // namespace

void take_rows(const SlabMatrix& whole, std::span<const std::int64_t> rows,
               const SlabMatrix& wide_part, Count first_column) {
  if (whole.packed) return PackedMatrix(wide_part).take_rows(PackedMatrix(whole), rows);
  const SlabMatrix part{wide_part.slab(first_column / slab_columns).data, wide_part.rows,
                        whole.columns, wide_part.precision};
  const auto take = [](auto* to, const auto* from) {
    std::memcpy(to, from, line_columns * sizeof(*to));
  };
  part.precision == Precision::fp32 ? for_each_line<float>(part, rows, whole, take)
                                    : for_each_line<Bf16>(part, rows, whole, take);
}

void add_rows(const SlabMatrix& part, std::span<const std::int64_t> rows, const SlabMatrix& whole) {
  if (part.packed) return PackedMatrix(part).add_to_rows(PackedMatrix(whole), rows);
  if (part.precision == Precision::fp32) {
    return for_each_line<float>(part, rows, whole, [](const float* from, float* to) {
#pragma omp simd
      for (Count at = 0; at < line_columns; ++at) to[at] += from[at];
    });
  }
  for_each_line<Bf16>(part, rows, whole, [](const Bf16* from, Bf16* to) {
    for (Count at = 0; at < line_columns; ++at)
      to[at] = to_bf16(from_bf16(to[at]) + from_bf16(from[at]));
  });
}

}  // namespace halognn
