// Owned GPU memory and pinned host memory.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/cuda/views.h"

namespace halognn::gpu {

// Waits for all work on the GPU before it frees its memory.
using Allocation = std::unique_ptr<void, std::function<void(void*)>>;

template <class T>
struct Array {
  Allocation memory;
  Count size = 0;

  [[nodiscard]] Span<T> span() const { return {static_cast<T*>(memory.get()), size}; }
};

// Once the GPU is full, requests get no memory but are still counted, so that the error can say
// what the whole job needs. It must outlive its arrays.
class Allocator {
 public:
  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;

  // The values are undefined.
  template <class T>
  Array<T> array(Count size) {
    return {allocate(size * Count{sizeof(T)}), size};
  }

  [[nodiscard]] bool ran_out() const { return refused_bytes_ > 0; }
  void require_enough() const;

 private:
  Allocation allocate(Count bytes);

  Count held_bytes_ = 0;
  Count refused_bytes_ = 0;
};

Count free_bytes();
Count total_bytes();

// Host memory that the GPU can copy while the host does other work.
class PinnedBytes {
 public:
  explicit PinnedBytes(Count size);

  [[nodiscard]] std::span<std::byte> span() const {
    return {static_cast<std::byte*>(memory_.get()), size_};
  }

 private:
  Allocation memory_;
  std::size_t size_;
};

}  // namespace halognn::gpu
