// Rows on their way between ranks. They are coded on the GPU, so a narrow wire spares the bus too.
// For MPI they are copied to pinned host memory, on a stream of their own, beside other work.
// So MPI need not know CUDA.
#pragma once

#include "base/cuda/context.h"
#include "dense/wire.h"

namespace halognn::gpu {

class CodedMailbox {
 public:
  // Without a stream for copies, the rows stay on the GPU.
  CodedMailbox(Context& context, const Stream* copy_stream, Count bytes);

  void encode(const Encoding& encoding, const MatrixView& rows);
  void decode(Wire wire, const MatrixView& rows);

  [[nodiscard]] Span<std::uint8_t> on_gpu() const { return on_gpu_.span(); }
  [[nodiscard]] bool is_ready() const { return copied_.has_passed(); }
  [[nodiscard]] std::span<std::byte> contents() const;

 private:
  void copy(void* to, const void* from, Count bytes, cudaMemcpyKind kind);

  Context* context_;
  const Stream* copy_stream_;
  Array<std::uint8_t> on_gpu_;
  PinnedBytes on_host_;
  Event coded_;
  Event copied_;
};

}  // namespace halognn::gpu
