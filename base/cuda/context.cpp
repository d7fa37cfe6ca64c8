#include "base/cuda/context.h"

#include <utility>

namespace halognn::gpu {
namespace {

// Calls move(some rows, the offset of their values, room for those in bfloat16).
template <class Move>
void in_short_bands(const MatrixView& matrix, Move move) {
  const Count band_rows = divide_up(Count{1} << 22, matrix.columns);
  std::vector<Bf16> room(std::min(band_rows, matrix.rows) * matrix.columns);
  for (Count first = 0; first < matrix.rows; first += band_rows) {
    const MatrixView band = matrix.row_range(first, std::min(band_rows, matrix.rows - first));
    move(band, first * matrix.columns, std::span(room).first(band.rows * band.columns));
  }
}

void copy_rows_up(const MatrixView& to, const void* from, const Stream& stream) {
  const Count bytes = entry_bytes(to.precision);
  check(cudaMemcpy2DAsync(to.data, to.stride * bytes, from, to.columns * bytes, to.columns * bytes,
                          to.rows, cudaMemcpyHostToDevice, stream.get()));
  stream.synchronise();
}

void copy_rows_down(const MatrixView& from, void* to, const Stream& stream) {
  const Count bytes = entry_bytes(from.precision);
  check(cudaMemcpy2DAsync(to, from.columns * bytes, from.data, from.stride * bytes,
                          from.columns * bytes, from.rows, cudaMemcpyDeviceToHost, stream.get()));
  stream.synchronise();
}

}  // namespace

void Context::issue(Command command) {
  batch_ ? batch_->push_back(std::move(command)) : command.issue(stream_, false);
}

void Context::batch(const std::function<void()>& submit) {
  const auto run = [&] { replays_.run(std::exchange(batch_, {}).value(), stream_); };
  batch_.emplace();
  try {
    submit();
  } catch (...) {
    run();
    throw;
  }
  run();
}

void* Context::room_in(Room& room, Count bytes) {
  if (bytes > room.size) {
    // What the batch has so far may use the old memory.
    if (batch_) replays_.run(std::exchange(*batch_, {}), stream_);
    room = {};
    room = allocator_.array<std::byte>(bytes);
    allocator_.require_enough();
    // Kernels fetch the padding of temporary rows, but never use it. NaN would show if they did.
    check(cudaMemsetAsync(room.span().data, 0xff, bytes, stream_.get()));
  }
  return room.span().data;
}

MatrixView Context::room_in(Room& room, Count rows, Count columns, Precision precision) {
  MatrixView matrix = MatrixView::padded(nullptr, rows, columns, precision);
  matrix.data = room_in(room, matrix.bytes());
  return matrix;
}

void Context::set_to_zero(const MatrixView& matrix) {
  if (matrix.bytes() == 0 || allocator_.ran_out()) return;
  call(
      [matrix, stream = stream_.get()](bool /*is_captured*/) {
        check(cudaMemsetAsync(matrix.data, 0, matrix.bytes(), stream));
      },
      matrix.data, matrix.bytes());
}

void Context::upload(const MatrixView& to, std::span<const float> from) {
  require_size(to.rows * to.columns, std::ssize(from));
  if (from.empty() || allocator_.ran_out()) return;
  if (!to.is_short()) return copy_rows_up(to, from.data(), stream_);
  in_short_bands(to, [&](const MatrixView& band, Count offset, std::span<Bf16> shorts) {
    std::ranges::transform(from.subspan(offset, shorts.size()), shorts.begin(), to_bf16);
    copy_rows_up(band, shorts.data(), stream_);
  });
}

void Context::download(const MatrixView& from, std::span<float> to) {
  allocator_.require_enough();
  require_size(from.rows * from.columns, std::ssize(to));
  if (to.empty()) return;
  if (!from.is_short()) return copy_rows_down(from, to.data(), stream_);
  in_short_bands(from, [&](const MatrixView& band, Count offset, std::span<Bf16> shorts) {
    copy_rows_down(band, shorts.data(), stream_);
    std::ranges::transform(shorts, to.begin() + offset, from_bf16);
  });
}

void Context::require_size(Count on_gpu, Count on_host) {
  if (on_gpu != on_host) throw std::out_of_range("a copy does not match its buffer");
}

void Context::copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (bytes == 0 || allocator_.ran_out()) return;
  check(cudaMemcpyAsync(to, from, bytes, kind, stream_.get()));
  stream_.synchronise();
}

}  // namespace halognn::gpu
