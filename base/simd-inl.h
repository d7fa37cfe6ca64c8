// What the vector kernels share. Highway includes it once for each instruction set.
#if defined(HALOGNN_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HALOGNN_SIMD_INL
#undef HALOGNN_SIMD_INL
#else
#define HALOGNN_SIMD_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "base/slab_matrix.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, line_columns>;
using Words = hn::RebindToUnsigned<Floats>;
using Ints = hn::RebindToSigned<Floats>;
using Halves = hn::Rebind<Bf16, Floats>;
using Vector = hn::Vec<Floats>;
inline constexpr Count lanes = hn::MaxLanes(Floats());

// to_bf16 in the upper half of each word. Arithmetic makes no NaN whose payload could carry.
template <class Tag>
HWY_INLINE auto rounded_bits(Tag /*floats*/, hn::Vec<Tag> values) {
  const hn::RebindToUnsigned<Tag> words;
  const auto bits = hn::BitCast(words, values);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(words, 1));
  return hn::Add(hn::Add(bits, hn::Set(words, 0x7fff)), odd);
}

HWY_INLINE Vector load(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE Vector load(const Bf16* from) {
  return hn::BitCast(Floats(),
                     hn::ShiftLeft<16>(hn::PromoteTo(Words(), hn::LoadU(Halves(), from))));
}

// Hides how an address was found. Loads from it then need no index register, which on Intel's cores
// makes an arithmetic instruction count as two.
template <class Entry>
HWY_INLINE Entry* opaque(Entry* address) {
  asm("" : "+r"(address));
  return address;
}

// A streamed store bypasses the cache, and needs hwy::FlushStream before another thread reads it.
template <class Tag, class Entry>
HWY_INLINE void store_vector(Tag tag, hn::Vec<Tag> values, Entry* to, bool stream) {
  if constexpr (hn::MaxLanes(Tag()) * sizeof(Entry) >= 16) {
    if (stream) return hn::Stream(values, tag, to);
  }
  hn::Store(values, tag, to);
}

HWY_INLINE void store(Vector values, float* to, bool stream = false) {
  store_vector(Floats(), values, to, stream);
}
HWY_INLINE void store(Vector values, Bf16* to, bool stream = false) {
  const auto upper = hn::BitCast(Ints(), hn::ShiftRight<16>(rounded_bits(Floats(), values)));
  store_vector(Halves(), hn::DemoteTo(Halves(), upper), to, stream);
}

}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
