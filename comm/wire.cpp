#include "comm/wire.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/random.h"

namespace halognn {
namespace {

constexpr std::int32_t magnitude_bits = 0x7fffffff;
constexpr std::int32_t infinity_bits = 0x7f800000;
constexpr std::int32_t int8_limit = 127;
constexpr Count smallest_parallel_message = 1 << 16;

void encode_bf16(const float* row, Count width, std::byte* bytes) {
  for (Count at = 0; at < width; ++at) {
    const auto bits = std::bit_cast<std::uint32_t>(row[at]);
    // Rounding could carry a NaN's payload into its sign.
    const bool nan = (bits & magnitude_bits) > infinity_bits;
    const auto half =
        static_cast<std::uint16_t>((nan ? ~0U : bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U);
    std::memcpy(bytes + 2 * at, &half, sizeof half);
  }
}

void decode_bf16(const std::byte* bytes, Count width, float* row) {
  for (Count at = 0; at < width; ++at) {
    std::uint16_t half = 0;
    std::memcpy(&half, bytes + 2 * at, sizeof half);
    row[at] = std::bit_cast<float>(std::uint32_t{half} << 16U);
  }
}

void encode_int8(const float* row, Count width, std::uint64_t row_key, std::byte* bytes) {
  // Magnitudes order as their bits do, and NaN is then the largest.
  std::int32_t largest = 0;
  for (Count at = 0; at < width; ++at)
    largest = std::max(largest, std::bit_cast<std::int32_t>(row[at]) & magnitude_bits);
  const float step = std::bit_cast<float>(largest) / int8_limit;
  std::memcpy(bytes, &step, sizeof step);
  std::byte* levels = bytes + sizeof step;
  if (largest >= infinity_bits || step == 0) {
    std::fill_n(levels, width, std::byte{0});
    return;
  }
  for (Count at = 0; at < width; ++at) {
    // 16 bits of noise add exactly to a whole level, so zero stays zero.
    const float noise = static_cast<float>(column_draw(row_key, at) >> 8) * 0x1p-16F;
    const std::int32_t level = static_cast<std::int32_t>(row[at] / step + (noise + 128)) - 128;
    levels[at] = static_cast<std::byte>(std::clamp(level, -int8_limit, int8_limit));
  }
}

void decode_int8(const std::byte* bytes, Count width, float* row) {
  float step = 0;
  std::memcpy(&step, bytes, sizeof step);
  for (Count at = 0; at < width; ++at) {
    row[at] = step * static_cast<float>(static_cast<std::int8_t>(bytes[sizeof step + at]));
  }
}

// Calls visit(row, its first value, its first byte).
template <class Visit>
void for_each_row(Wire wire, Count width, Count values, Visit visit) {
  const Count row_bytes = encoded_row_bytes(wire, width);
#pragma omp parallel for schedule(static) if (values >= smallest_parallel_message)
  for (Count row = 0; row < values / width; ++row) visit(row, row * width, row * row_bytes);
}

}  // namespace

Count encoded_row_bytes(Wire wire, Count width) {
  if (wire == Wire::int8) return width + Count{sizeof(float)};
  return width * (wire == Wire::bf16 ? 2 : 4);
}

void encode_rows(const Encoding& encoding, Count width, std::span<const float> rows,
                 std::span<std::byte> bytes) {
  for_each_row(encoding.wire, width, std::ssize(rows), [&](Count row, Count value, Count byte) {
    switch (encoding.wire) {
      case Wire::fp32:
        std::memcpy(&bytes[byte], &rows[value], width * sizeof(float));
        break;
      case Wire::bf16:
        encode_bf16(&rows[value], width, &bytes[byte]);
        break;
      case Wire::int8:
        encode_int8(&rows[value], width, derive_key(encoding.key, row), &bytes[byte]);
        break;
    }
  });
}

void decode_rows(Wire wire, Count width, std::span<const std::byte> bytes, std::span<float> rows) {
  for_each_row(wire, width, std::ssize(rows), [&](Count /*row*/, Count value, Count byte) {
    switch (wire) {
      case Wire::fp32:
        std::memcpy(&rows[value], &bytes[byte], width * sizeof(float));
        break;
      case Wire::bf16:
        decode_bf16(&bytes[byte], width, &rows[value]);
        break;
      case Wire::int8:
        decode_int8(&bytes[byte], width, &rows[value]);
        break;
    }
  });
}

}  // namespace halognn
