#include "dense/cpu/packing.h"

#include <array>
#include <bit>

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/cpu/packing.cpp"
#include <hwy/foreach_target.h>

#include "base/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

template <Count width>
void mask_rows(const float* row, NonZeros allowed, std::span<NonZeros> masks) {
  for (NonZeros& mask : masks) {
    NonZeros found = 0;
#pragma GCC unroll 16
    for (Count at = 0; at < width; at += lanes) found |= non_zero_bits(load(row + at)) << at;
    mask = found & allowed;
    row += width;
  }
}

void find_masks(Panel rows, Count columns, std::span<NonZeros> masks) {
  constexpr std::array by_width{mask_rows<16>, mask_rows<32>, mask_rows<48>, mask_rows<64>};
  by_width[rows.width / line_columns - 1](rows.data, ~NonZeros{0} >> (slab_columns - columns),
                                          masks);
}

Count count_bits(std::span<const NonZeros> masks) {
  Count bits = 0;
  for (const NonZeros mask : masks) bits += std::popcount(mask);
  return bits;
}

Count pack(std::span<const NonZeros> masks, Panel rows, float* values) {
  const float* entries = rows.data;
  float* next = values;
  for (NonZeros mask : masks) {
#pragma GCC unroll 8
    for (Count at = 0; at < slab_columns; at += lanes, mask >>= lanes) {
      if (at == rows.width) break;
      hn::StoreU(compressed(load(entries + at), mask & vector_bits), Floats(), next);
      next += std::popcount(mask & vector_bits);
    }
    entries += rows.width;
  }
  return next - values;
}

void unpack(std::span<const NonZeros> masks, const float* values, float* rows, Count width) {
  for (NonZeros mask : masks) {
#pragma GCC unroll 8
    for (Count at = 0; at < slab_columns; at += lanes, mask >>= lanes) {
      if (at == width) break;
      store(expanded(load(values), mask & vector_bits), rows + at);
      values += std::popcount(mask & vector_bits);
    }
    rows += width;
  }
}

void copy_vectors(const float* from, Count size, float* to, bool stream) {
  for (Count at = 0; at < size; at += lanes) store(load(from + at), to + at, stream);
  hwy::FlushStream();
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(find_masks);
HWY_EXPORT(count_bits);
HWY_EXPORT(pack);
HWY_EXPORT(unpack);
HWY_EXPORT(copy_vectors);

void find_non_zeros(Panel rows, Count columns, std::span<NonZeros> masks) {
  HWY_DYNAMIC_DISPATCH(find_masks)(rows, columns, masks);
}

Count count_non_zeros(std::span<const NonZeros> masks) {
  return HWY_DYNAMIC_DISPATCH(count_bits)(masks);
}

Count pack_rows(std::span<const NonZeros> masks, Panel rows, float* values) {
  return HWY_DYNAMIC_DISPATCH(pack)(masks, rows, values);
}

void unpack_rows(std::span<const NonZeros> masks, const float* values, float* rows, Count width) {
  HWY_DYNAMIC_DISPATCH(unpack)(masks, values, rows, width);
}

void copy_lines(const float* from, Count size, float* to, bool bypass_cache) {
  HWY_DYNAMIC_DISPATCH(copy_vectors)(from, size, to, bypass_cache);
}

}  // namespace halognn
#endif
