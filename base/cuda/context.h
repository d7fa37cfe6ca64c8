// What all work on one GPU shares: the stream that orders it, and memory.
#pragma once

#include <stdexcept>
#include <vector>

#include "base/cuda/launch.h"
#include "base/cuda/memory.h"

namespace halognn::gpu {

class Context {
 public:
  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] Allocator& allocator() { return allocator_; }

  template <class Body>
  void launch(Grid grid, const Body& body) const {
    if (grid.rows > 0 && grid.columns > 0) launch_blocks(stream_, LaunchShape(grid), body);
  }

  // Undefined values, which last until the next call.
  Span<float> scratch(Count size) { return room_in(scratch_, size); }
  MatrixView scratch(Count rows, Count columns) { return room_in(scratch_, rows, columns); }
  // The same in other memory, for a kernel whose operands may be scratch.
  Span<float> subtotals(Count size) { return room_in(subtotals_, size); }
  MatrixView subtotals(Count rows, Count columns) { return room_in(subtotals_, rows, columns); }

  void set_to_zero(const MatrixView& matrix);

  // The copies wait for the stream. Host rows are unpadded.
  void upload(const MatrixView& to, std::span<const float> from);
  void download(const MatrixView& from, std::span<float> to);

  template <class T>
  void upload(Span<T> to, std::span<const T> from) {
    require_size(to.size, std::ssize(from));
    copy(to.data, from.data(), from.size_bytes(), cudaMemcpyHostToDevice);
  }
  template <class T>
  void download(Span<T> from, std::span<T> to) {
    allocator_.require_enough();
    require_size(from.size, std::ssize(to));
    copy(to.data(), from.data, to.size_bytes(), cudaMemcpyDeviceToHost);
  }
  template <class T>
  Array<T> copy_of(std::span<const T> values) {
    Array<T> array = allocator_.array<T>(std::ssize(values));
    upload(array.span(), values);
    return array;
  }

 private:
  Span<float> room_in(Array<float>& memory, Count size);
  MatrixView room_in(Array<float>& memory, Count rows, Count columns);
  static void require_size(Count on_gpu, Count on_host);
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);

  Stream stream_;
  Allocator allocator_;
  Array<float> scratch_;
  Array<float> subtotals_;
};

}  // namespace halognn::gpu
