// Views of GPU memory. They own nothing, and kernels reach memory only through them.
#pragma once

#include <array>
#include <cstddef>

#include "base/host_device.h"
#include "base/ids.h"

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
  [[nodiscard]] Span part(Count offset, Count count) const { return {data + offset, count}; }
  [[nodiscard]] Span from(Count offset) const { return part(offset, size - offset); }
};

// Four floats, which one instruction moves.
struct alignas(16) Quad {
  std::array<float, 4> lanes;
};

// Row-major.
struct MatrixView {
  float* data = nullptr;
  Count rows = 0;
  Count columns = 0;
  Count stride = 0;

  HALOGNN_HOST_DEVICE float& operator()(Count row, Count column) const {
    return element_at(data + row * stride + column);
  }
  // Only for rows that stride_for() has padded.
  [[nodiscard]] HALOGNN_HOST_DEVICE Quad& quad(Count row, Count index) const {
    return element_at(reinterpret_cast<Quad*>(data + row * stride) + index);
  }
  [[nodiscard]] MatrixView row_range(Count first, Count count) const {
    return {data + first * stride, count, columns, stride};
  }
  [[nodiscard]] MatrixView column_range(Count first, Count count) const {
    return {data + first, rows, count, stride};
  }
};

// cuBLAS and cuSPARSE take their fast paths when every row starts at a multiple of 16 bytes.
constexpr Count stride_for(Count columns) { return round_up(columns, 4); }

inline MatrixView unpadded(Span<float> values, Count columns) {
  return {values.data, values.size / columns, columns, columns};
}

}  // namespace halognn::gpu
