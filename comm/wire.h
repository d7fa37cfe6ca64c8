// The encodings of rows in a message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "comm/exchange_options.h"

namespace halognn {

struct Encoding {
  Wire wire = Wire::fp32;
  std::uint64_t key = 0;  // Of int8's rounding.
};

Count encoded_row_bytes(Wire wire, Count width);

// bf16 rounds to the nearest, with ties to even. int8 scales each row by its largest magnitude, and
// rounds up or down at random so that the mean is right. Both keep a row with NaN from looking
// sound.
void encode_rows(const Encoding& encoding, Count width, std::span<const float> rows,
                 std::span<std::byte> bytes);
void decode_rows(Wire wire, Count width, std::span<const std::byte> bytes, std::span<float> rows);

}  // namespace halognn
