// Kernel bodies that turn a matrix into the bytes of a message, and back.
#pragma once

#include "base/cuda/views.h"
#include "dense/wire.h"

namespace halognn::gpu {

struct CodedRows {
  Span<std::uint8_t> bytes;
  Count row_bytes;

  template <class T>
  [[nodiscard]] HALOGNN_HOST_DEVICE T& entry(Count row, Count column) const {
    return element_at(reinterpret_cast<T*>(bytes.data + row * row_bytes) + column);
  }
  [[nodiscard]] HALOGNN_HOST_DEVICE std::int8_t& level(Count row, Count column) const {
    return entry<std::int8_t>(row, step_bytes + column);
  }

  // An int8 row may start at any address, so its step moves a byte at a time, lowest first.
  [[nodiscard]] HALOGNN_HOST_DEVICE float step(Count row) const {
    std::uint32_t bits = 0;
    for (Count at = 0; at < step_bytes; ++at)
      bits |= std::uint32_t{entry<std::uint8_t>(row, at)} << 8 * at;
    return std::bit_cast<float>(bits);
  }
  HALOGNN_HOST_DEVICE void set_step(Count row, float value) const {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    for (Count at = 0; at < step_bytes; ++at)
      entry<std::uint8_t>(row, at) = static_cast<std::uint8_t>(bits >> 8 * at);
  }

  static constexpr Count step_bytes = sizeof(float);
};

// Runs before EncodeEntries, for int8.
struct ChooseSteps {
  MatrixView input;
  CodedRows coded;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count /*column*/) const {
    std::int32_t largest = 0;
    for (Count column = 0; column < input.columns; ++column) {
      const std::int32_t magnitude = magnitude_of(input(row, column));
      if (magnitude > largest) largest = magnitude;
    }
    coded.set_step(row, int8_step(largest));
  }
};

struct EncodeEntries {
  MatrixView input;
  Encoding encoding;
  CodedRows coded;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    const float value = input(row, column);
    if (encoding.wire == Wire::fp32) {
      coded.entry<float>(row, column) = value;
    } else if (encoding.wire == Wire::bf16) {
      coded.entry<std::uint16_t>(row, column) = to_bf16(value);
    } else {
      const float step = coded.step(row);
      coded.level(row, column) =
          has_levels(step) ? int8_level(value, step, derive_key(encoding.key, row), column)
                           : std::int8_t{0};
    }
  }
};

struct DecodeEntries {
  CodedRows coded;
  Wire wire;
  MatrixView output;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    if (wire == Wire::fp32) {
      output.set(row, column, coded.entry<float>(row, column));
    } else if (wire == Wire::bf16) {
      output.set(row, column, from_bf16(coded.entry<std::uint16_t>(row, column)));
    } else {
      output.set(row, column, coded.step(row) * static_cast<float>(coded.level(row, column)));
    }
  }
};

}  // namespace halognn::gpu
