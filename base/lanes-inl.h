// Moves a vector's lanes by a mask. Highway includes it once for each instruction set.
#if defined(HALOGNN_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HALOGNN_LANES_INL
#undef HALOGNN_LANES_INL
#else
#define HALOGNN_LANES_INL
#endif

#include <array>
#include <cstring>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {

inline constexpr std::uint64_t vector_bits = (std::uint64_t{1} << lanes) - 1;

#if HWY_TARGET <= HWY_AVX3

HWY_INLINE Vector compressed(Vector entries, std::uint64_t bits) {
  return Vector{_mm512_maskz_compress_ps(static_cast<__mmask16>(bits), entries.raw)};
}
HWY_INLINE Vector expanded(Vector values, std::uint64_t bits) {
  return Vector{_mm512_maskz_expand_ps(static_cast<__mmask16>(bits), values.raw)};
}

#else

// For each pattern of bits, the lane that each lane takes, or -1 for a zero.
using LaneTable = std::array<std::array<std::int8_t, lanes>, vector_bits + 1>;

constexpr LaneTable lane_table(bool expands) {
  LaneTable table{};
  for (std::uint64_t bits = 0; bits <= vector_bits; ++bits) {
    table[bits].fill(expands ? -1 : 0);
    std::int8_t place = 0;
    for (std::int8_t lane = 0; lane < lanes; ++lane) {
      if ((bits >> lane & 1U) == 0) continue;
      table[bits][expands ? lane : place] = expands ? place : lane;
      ++place;
    }
  }
  return table;
}

inline constexpr LaneTable compressing = lane_table(false);
inline constexpr LaneTable expanding = lane_table(true);

HWY_INLINE hn::Vec<Ints> lanes_for(const LaneTable& table, std::uint64_t bits) {
  return hn::PromoteTo(Ints(), hn::LoadU(hn::Rebind<std::int8_t, Ints>(), table[bits].data()));
}
HWY_INLINE Vector compressed(Vector entries, std::uint64_t bits) {
  return hn::TableLookupLanes(entries, hn::IndicesFromVec(Floats(), lanes_for(compressing, bits)));
}
HWY_INLINE Vector expanded(Vector values, std::uint64_t bits) {
  const auto taken = lanes_for(expanding, bits);
  const auto is_zero = hn::BroadcastSignBit(taken);
  const Vector moved =
      hn::TableLookupLanes(values, hn::IndicesFromVec(Floats(), hn::AndNot(is_zero, taken)));
  return hn::AndNot(hn::BitCast(Floats(), is_zero), moved);
}

#endif

// NaN counts as a non-zero.
HWY_INLINE std::uint64_t non_zero_bits(Vector entries) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(Floats(), hn::Eq(entries, hn::Zero(Floats())), bytes.data());
  // A read of more bytes than were stored would wait for the store to reach the cache.
  std::conditional_t<(lanes > 8), std::uint16_t, std::uint8_t> zeros = 0;
  std::memcpy(&zeros, bytes.data(), sizeof(zeros));
  return ~std::uint64_t{zeros} & vector_bits;
}

}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
