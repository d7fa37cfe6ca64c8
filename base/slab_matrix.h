// The layout of vertex data on CPUs: columns in slabs of 64, each slab contiguous over all rows.
// Aggregation then works through one slab at a time, whose hot rows fit in cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "base/ids.h"
#include "base/precision.h"

namespace halognn {

inline constexpr Count slab_columns = 64;
// Rows are padded with zeros to whole cache lines of float32, so that no kernel needs a masked
// tail.
inline constexpr Count line_columns = 16;

struct Slab {
  void* data;
  Count first_column;
  Count width;  // Padded: 16, 32, 48 or 64.
  Precision precision = Precision::fp32;

  // `Entry` is float or Bf16, as the precision says.
  template <class Entry = float>
  [[nodiscard]] Entry* row(Count index) const {
    return static_cast<Entry*>(data) + index * width;
  }
  [[nodiscard]] std::span<std::byte> bytes(Count first_row, Count end_row) const {
    auto* start = static_cast<std::byte*>(data);
    const Count row_bytes = width * entry_bytes(precision);
    return {start + first_row * row_bytes, start + end_row * row_bytes};
  }
  [[nodiscard]] Slab from_row(Count index) const {
    return {bytes(index, index).data(), first_column, width, precision};
  }
};

// A view; it owns nothing.
struct SlabMatrix {
  void* data = nullptr;
  Count rows = 0;
  Count columns = 0;
  Precision precision = Precision::fp32;
  // The memory then has the layout of dense/cpu/packed_matrix.h, and only the shape applies here.
  bool packed = false;

  [[nodiscard]] Count padded_columns() const { return round_up(columns, line_columns); }
  [[nodiscard]] Count bytes() const { return rows * padded_columns() * entry_bytes(precision); }
  // Such a matrix is gone from the cache before it is read, so its writes may as well bypass it.
  [[nodiscard]] bool outgrows_cache() const { return bytes() > Count{32} << 20; }
  [[nodiscard]] Count slab_count() const { return divide_up(columns, slab_columns); }
  [[nodiscard]] Count columns_in(Count slab) const {
    return std::min(slab_columns, columns - slab * slab_columns);
  }
  [[nodiscard]] Count width_of(Count slab) const {
    return round_up(columns_in(slab), line_columns);
  }
  [[nodiscard]] Slab slab(Count index) const {
    const Count first = index * slab_columns;
    return {static_cast<std::byte*>(data) + first * rows * entry_bytes(precision), first,
            width_of(index), precision};
  }

  template <class Entry = float>
  [[nodiscard]] Entry& entry(Count row, Count column) const {
    return slab(column / slab_columns).row<Entry>(row)[column % slab_columns];
  }
  float operator()(Count row, Count column) const { return at(row, column); }
  [[nodiscard]] float at(Count row, Count column) const {
    return precision == Precision::fp32 ? entry(row, column) : from_bf16(entry<Bf16>(row, column));
  }
  void set(Count row, Count column, float value) const { write_piece(row, column, 1, &value); }

  // A piece lies within one slab.
  void write_piece(Count row, Count first_column, Count size, const float* values) const {
    if (precision == Precision::fp32) {
      std::copy_n(values, size, &entry(row, first_column));
    } else {
      std::transform(values, values + size, &entry<Bf16>(row, first_column), to_bf16);
    }
  }
  void read_piece(Count row, Count first_column, Count size, float* values) const {
    if (precision == Precision::fp32) {
      std::copy_n(&entry(row, first_column), size, values);
    } else {
      const Bf16* piece = &entry<Bf16>(row, first_column);
      std::transform(piece, piece + size, values, from_bf16);
    }
  }

  // These take whole rows, row-major and without padding.
  void write_row(Count row, const float* values) const;
  void read_row(Count row, float* values) const;
  void write_rows(Count first_row, std::span<const float> values) const;
  void read_rows(Count first_row, std::span<float> values) const;
};

}  // namespace halognn
