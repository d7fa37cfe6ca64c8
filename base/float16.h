// IEEE half precision, as NumPy and PyTorch store it. GCC 12 has no one name for it on all CPUs.
#pragma once

#include <bit>
#include <cstdint>

namespace halognn {

struct Float16 {
  std::uint16_t bits;

  explicit operator float() const {
    const std::uint32_t magnitude = bits & 0x7fffU;
    const std::uint32_t moved = magnitude << 13U;
    // The product corrects the exponent's bias, of subnormal numbers too.
    const float size = magnitude >= 0x7c00U ? std::bit_cast<float>(moved | 0x7f800000U)
                                            : std::bit_cast<float>(moved) * 0x1p112F;
    return bits == magnitude ? size : -size;
  }
};

}  // namespace halognn
