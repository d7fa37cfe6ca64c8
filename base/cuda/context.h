// What all work on one GPU shares: the stream that orders it, and memory.
#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include "base/cuda/launch.h"
#include "base/cuda/memory.h"
#include "base/cuda/replays.h"

namespace halognn::gpu {

// Memory that grows on demand. Its values are undefined, and last until it is next asked for.
using Room = Array<std::byte>;

template <class T>
std::vector<std::byte> bytes_of(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return {bytes.begin(), bytes.end()};
}

template <class Body>
Command command_for(Grid grid, const Body& body) {
  return {kernel_of<Body>(), grid.blocks(), grid.threads(),
          bytes_of(Launch<Body>{body, grid.rows, grid.columns})};
}

class Context {
 public:
  // Work that is queued on it directly must not be part of a batch.
  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] Allocator& allocator() { return allocator_; }

  template <class Body>
  void launch(Grid grid, const Body& body) {
    if (grid.rows > 0 && grid.columns > 0) issue(command_for(grid, body));
  }
  // Launches the Body for the form of a padded matrix.
  template <template <Form> class Body, class... Fields>
  void launch_for(const MatrixView& matrix, Grid grid, const Fields&... fields) {
    matrix.is_short() ? launch(grid, Body<Form::shorts>{fields...})
                      : launch(grid, Body<Form::floats>{fields...});
  }
  // For a library's call that queues work. `facts` are all the numbers and addresses that it uses.
  template <class... Facts>
  void call(const std::function<void(bool is_captured)>& work, Facts... facts) {
    issue({.bytes = bytes_of(std::array{as_word(facts)...}), .call = work});
  }
  // What `submit` launches and calls runs together at its end, as in base/cuda/replays.h.
  void batch(const std::function<void()>& submit);

  void* room_in(Room& room, Count bytes);
  MatrixView room_in(Room& room, Count rows, Count columns, Precision precision = Precision::fp32);
  Span<float> scratch(Count size) { return floats_in(scratch_, size); }
  MatrixView scratch(Count rows, Count columns, Precision precision = Precision::fp32) {
    return room_in(scratch_, rows, columns, precision);
  }
  // The same in other memory, for a kernel whose operands may be scratch.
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
  static std::uintptr_t as_word(Count number) { return static_cast<std::uintptr_t>(number); }
  static std::uintptr_t as_word(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address);
  }
  static void require_size(Count on_gpu, Count on_host);

  void issue(Command command);
  Span<float> floats_in(Room& room, Count size) {
    return {static_cast<float*>(room_in(room, size * Count{sizeof(float)})), size};
  }
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);

  Stream stream_;
  Allocator allocator_;
  Room scratch_;
  Room subtotals_;
  std::optional<std::vector<Command>> batch_;
  Replays replays_;
};

}  // namespace halognn::gpu
