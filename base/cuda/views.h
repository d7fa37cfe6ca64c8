// Views of GPU memory. They own nothing, and kernels reach memory only through them.
#pragma once

#include <cstddef>
#include <type_traits>

#include "base/cuda/octet.h"

namespace halognn::gpu {

// Only a simulator of the GPU defines this, so host code that indexes GPU memory does not link.
void* simulated_address(const void* address, std::size_t bytes);

template <class T>
HALOGNN_HOST_DEVICE T& element_at(T* address) {
#ifdef __CUDA_ARCH__
  return *address;
#else
  return *static_cast<T*>(simulated_address(address, sizeof(T)));
#endif
}

template <class T>
struct Span {
  T* data = nullptr;
  Count size = 0;

  HALOGNN_HOST_DEVICE T& operator[](Count at) const { return element_at(data + at); }
  // They must start at a multiple of 16 bytes.
  [[nodiscard]] HALOGNN_HOST_DEVICE Four<T>& four(Count at) const {
    return element_at(reinterpret_cast<Four<T>*>(data + at));
  }
  [[nodiscard]] constexpr Span part(Count offset, Count count) const {
    return {data + offset, count};
  }
  [[nodiscard]] constexpr Span from(Count offset) const { return part(offset, size - offset); }
};

// Rows are padded with zeros to whole octets, which every kernel and library moves fastest.
constexpr Count stride_for(Count columns) { return round_up(columns, Octet::size); }

// Row-major.
struct MatrixView {
  void* data = nullptr;
  Count rows = 0;
  Count columns = 0;
  Count stride = 0;
  Precision precision = Precision::fp32;
  // So many columns, padding included, move 16 bytes at a time. It is 0 if they are not aligned.
  int vector_columns = 0;

  static constexpr MatrixView padded(void* data, Count rows, Count columns, Precision precision) {
    const Count stride = stride_for(columns);
    return {data, rows, columns, stride, precision, static_cast<int>(stride)};
  }

  HALOGNN_HOST_DEVICE float operator()(Count row, Count column) const {
    return is_short() ? from_bf16(element_at(address<Bf16>(row, column)))
                      : element_at(address<float>(row, column));
  }
  HALOGNN_HOST_DEVICE void set(Count row, Count column, float value) const {
    if (is_short()) {
      element_at(address<Bf16>(row, column)) = to_bf16(value);
    } else {
      element_at(address<float>(row, column)) = value;
    }
  }

  // Neighbouring threads fetch neighbouring vectors, so in float32 eight of them share 64 columns.
  [[nodiscard]] constexpr int octets() const {
    const int all = width() > vector_columns ? width() : vector_columns;
    if (is_short()) return (all + 7) >> 3;
    return (all >> 6 << 3) + ((all & 63) > 32 ? 8 : ((all & 63) + 3) >> 2);
  }
  [[nodiscard]] constexpr Octet octet(Count index) const {
    const int at = static_cast<int>(index);
    if (is_short()) return {8 * at, 8 * at + 4};
    const int first = (at >> 3 << 6) + (at & 7) * 4;
    return {first, first + 32};
  }

  // Calls use(form), as a constant, with the fastest that serves the octet.
  template <class Use>
  HALOGNN_HOST_DEVICE auto with_form(Octet octet, Use use) const {
    if (vector_columns == 0 || (is_short() && octet.second != octet.first + 4))
      return use(std::integral_constant<Form, Form::entries>());
    if (is_short()) return use(std::integral_constant<Form, Form::shorts>());
    return use(std::integral_constant<Form, Form::floats>());
  }

  template <Form form>
  [[nodiscard]] HALOGNN_HOST_DEVICE Fetched fetch(Count row, Octet octet) const {
    Fetched words{};
    if constexpr (form == Form::entries) {
      for (int at = 0; at < Octet::size; ++at) {
        if (octet[at] >= width()) continue;
        (at < 4 ? words.first : words.second)[at % 4] =
            std::bit_cast<std::uint32_t>((*this)(row, octet[at]));
      }
    } else {
      if (octet.first < vector_columns) words.first = vector<form>(row, octet.first);
      if (form == Form::floats && octet.second < vector_columns)
        words.second = vector<form>(row, octet.second);
    }
    return words;
  }

  // Entries past the last column are zeros. A kernel that knows the form needs no branch, so its
  // loads travel together.
  template <Form form>
  [[nodiscard]] HALOGNN_HOST_DEVICE Entries load(Count row, Octet octet) const {
    return decoded<form>(fetch<form>(row, octet));
  }
  [[nodiscard]] HALOGNN_HOST_DEVICE Entries load(Count row, Octet octet) const {
    return with_form(octet, [&](auto form) { return this->template load<form.value>(row, octet); });
  }
  template <Form form>
  HALOGNN_HOST_DEVICE void store(Count row, Octet octet, Entries entries) const {
    if (octet.second + 4 > width()) {
      for (int at = 0; at < Octet::size; ++at) entries[at] = octet[at] < width() ? entries[at] : 0;
    }
    put<form>(row, octet, entries);
  }
  HALOGNN_HOST_DEVICE void store(Count row, Octet octet, const Entries& entries) const {
    with_form(octet, [&](auto form) { this->template store<form.value>(row, octet, entries); });
  }

  [[nodiscard]] constexpr MatrixView row_range(Count first, Count count) const {
    return {start(first, 0), count, columns, stride, precision, vector_columns};
  }
  [[nodiscard]] constexpr MatrixView column_range(Count first, Count count) const {
    const Count in_vector = is_short() ? 8 : 4;
    const Count reach = first + count == columns ? vector_columns - first : count;
    const bool aligned = vector_columns > 0 && ((first | reach) & (in_vector - 1)) == 0;
    return {start(0, first), rows, count, stride, precision, aligned ? static_cast<int>(reach) : 0};
  }
  [[nodiscard]] constexpr MatrixView with_padding() const {
    return {data, rows, stride, stride, precision, vector_columns};
  }
  [[nodiscard]] constexpr int width() const { return static_cast<int>(columns); }
  [[nodiscard]] constexpr bool is_short() const { return precision == Precision::mixed; }
  [[nodiscard]] constexpr Count bytes() const { return rows * stride * entry_bytes(precision); }

  [[nodiscard]] constexpr void* start(Count row, Count column) const {
    return static_cast<std::byte*>(data) + (row * stride + column) * entry_bytes(precision);
  }

  // Four float32 or eight bfloat16 entries.
  template <Form form>
  [[nodiscard]] HALOGNN_HOST_DEVICE Words& vector(Count row, Count column) const {
    using Entry = std::conditional_t<form == Form::shorts, Bf16, float>;
    return element_at(reinterpret_cast<Words*>(address<Entry>(row, column)));
  }

 private:
  template <class Entry>
  [[nodiscard]] constexpr Entry* address(Count row, Count column) const {
    // With a 32-bit stride this is one instruction.
    return static_cast<Entry*>(data) + column + row * static_cast<int>(stride);
  }

  template <Form form>
  HALOGNN_HOST_DEVICE void put(Count row, Octet octet, const Entries& entries) const {
    if constexpr (form == Form::entries) {
      for (int at = 0; at < Octet::size; ++at) {
        if (octet[at] < width()) set(row, octet[at], entries[at]);
      }
    } else {
      Fetched words{};
      for (std::size_t at = 0; at < 4; ++at) {
        words.first[at] = form == Form::shorts ? bf16_pair(entries[2 * at], entries[2 * at + 1])
                                               : std::bit_cast<std::uint32_t>(entries[at]);
        words.second[at] = std::bit_cast<std::uint32_t>(entries[at + 4]);
      }
      if (octet.first < vector_columns) vector<form>(row, octet.first) = words.first;
      if (form == Form::floats && octet.second < vector_columns)
        vector<form>(row, octet.second) = words.second;
    }
  }
};

HALOGNN_HOST_DEVICE inline MatrixView unpadded(Span<float> values, Count rows, Count columns) {
  const bool aligned = (reinterpret_cast<std::uintptr_t>(values.data) / 4 | columns) % 4 == 0;
  return {values.data,     rows,
          columns,         columns,
          Precision::fp32, aligned ? static_cast<int>(columns) : 0};
}
inline MatrixView unpadded(Span<float> values, Count columns) {
  return unpadded(values, values.size / columns, columns);
}

// For an array that has a value for each column.
HALOGNN_HOST_DEVICE inline Entries load(Span<float> values, Octet octet) {
  return unpadded(values, 1, values.size).load(0, octet);
}

}  // namespace halognn::gpu
