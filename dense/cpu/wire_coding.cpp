#include "dense/cpu/wire_coding.h"

#include <cstring>

#include "base/memory/workspace.h"
#include "base/shared_tasks.h"

namespace halognn {
namespace {

constexpr Count values_a_task = 1 << 15;

void encode_bf16(const float* row, Count width, std::byte* bytes) {
  for (Count at = 0; at < width; ++at) {
    const std::uint16_t half = to_bf16(row[at]);
    std::memcpy(bytes + 2 * at, &half, sizeof half);
  }
}

void decode_bf16(const std::byte* bytes, Count width, float* row) {
  for (Count at = 0; at < width; ++at) {
    std::uint16_t half = 0;
    std::memcpy(&half, bytes + 2 * at, sizeof half);
    row[at] = from_bf16(half);
  }
}

void encode_int8(const float* row, Count width, std::uint64_t row_key, std::byte* bytes) {
  std::int32_t largest = 0;
  for (Count at = 0; at < width; ++at) largest = std::max(largest, magnitude_of(row[at]));
  const float step = int8_step(largest);
  std::memcpy(bytes, &step, sizeof step);
  std::byte* levels = bytes + sizeof step;
  if (!has_levels(step)) {
    std::fill_n(levels, width, std::byte{0});
    return;
  }
  for (Count at = 0; at < width; ++at) {
    levels[at] = static_cast<std::byte>(int8_level(row[at], step, row_key, at));
  }
}

void decode_int8(const std::byte* bytes, Count width, float* row) {
  float step = 0;
  std::memcpy(&step, bytes, sizeof step);
  for (Count at = 0; at < width; ++at) {
    row[at] = step * static_cast<float>(static_cast<std::int8_t>(bytes[sizeof step + at]));
  }
}

// Calls visit(row, its first byte, room for its values).
template <class Visit>
void for_each_encoded_row(Wire wire, const SlabMatrix& rows, Visit visit) {
  const Count row_bytes = encoded_row_bytes(wire, rows.columns);
  const ThreadMatrices room(1, rows.columns);
  share_rows(rows.rows, divide_up(values_a_task, rows.columns), [&](Count first, Count end) {
    for (Count row = first; row < end; ++row) visit(row, row * row_bytes, room.my_floats());
  });
}

}  // namespace

void encode_rows(const Encoding& encoding, const SlabMatrix& rows, std::span<std::byte> bytes) {
  for_each_encoded_row(encoding.wire, rows, [&](Count row, Count byte, float* values) {
    rows.read_row(row, values);
    switch (encoding.wire) {
      case Wire::fp32:
        std::memcpy(&bytes[byte], values, rows.columns * sizeof(float));
        break;
      case Wire::bf16:
        encode_bf16(values, rows.columns, &bytes[byte]);
        break;
      case Wire::int8:
        encode_int8(values, rows.columns, derive_key(encoding.key, row), &bytes[byte]);
        break;
    }
  });
}

void decode_rows(Wire wire, std::span<const std::byte> bytes, const SlabMatrix& rows) {
  for_each_encoded_row(wire, rows, [&](Count row, Count byte, float* values) {
    switch (wire) {
      case Wire::fp32:
        std::memcpy(values, &bytes[byte], rows.columns * sizeof(float));
        break;
      case Wire::bf16:
        decode_bf16(&bytes[byte], rows.columns, values);
        break;
      case Wire::int8:
        decode_int8(&bytes[byte], rows.columns, values);
        break;
    }
    rows.write_row(row, values);
  });
}

}  // namespace halognn
