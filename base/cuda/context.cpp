#include "base/cuda/context.h"

namespace halognn::gpu {
namespace {

std::size_t bytes_of(Count floats) { return narrow<std::size_t>(floats) * sizeof(float); }

}  // namespace

Span<float> Context::room_in(Array<float>& memory, Count size) {
  if (size > memory.size) {
    memory = {};
    memory = allocator_.array<float>(size);
    allocator_.require_enough();
  }
  return memory.span().part(0, size);
}

MatrixView Context::room_in(Array<float>& memory, Count rows, Count columns) {
  return {room_in(memory, rows * stride_for(columns)).data, rows, columns, stride_for(columns)};
}

void Context::set_to_zero(const MatrixView& matrix) {
  if (matrix.rows == 0 || allocator_.ran_out()) return;
  check(cudaMemsetAsync(matrix.data, 0, bytes_of(matrix.rows * matrix.stride), stream_.get()));
}

void Context::upload(const MatrixView& to, std::span<const float> from) {
  require_size(to.rows * to.columns, std::ssize(from));
  if (from.empty() || allocator_.ran_out()) return;
  const std::size_t row_bytes = bytes_of(to.columns);
  check(cudaMemcpy2DAsync(to.data, bytes_of(to.stride), from.data(), row_bytes, row_bytes, to.rows,
                          cudaMemcpyHostToDevice, stream_.get()));
  stream_.synchronise();
}

void Context::download(const MatrixView& from, std::span<float> to) {
  allocator_.require_enough();
  require_size(from.rows * from.columns, std::ssize(to));
  if (to.empty()) return;
  const std::size_t row_bytes = bytes_of(from.columns);
  check(cudaMemcpy2DAsync(to.data(), row_bytes, from.data, bytes_of(from.stride), row_bytes,
                          from.rows, cudaMemcpyDeviceToHost, stream_.get()));
  stream_.synchronise();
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
