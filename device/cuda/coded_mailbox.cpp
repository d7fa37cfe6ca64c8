#include "device/cuda/coded_mailbox.h"

#include "dense/cuda/wire_coding.h"

namespace halognn::gpu {

CodedMailbox::CodedMailbox(Context& context, const Stream* copy_stream, Count bytes)
    : context_(&context),
      copy_stream_(copy_stream),
      on_gpu_(context.allocator().array<std::uint8_t>(bytes)),
      on_host_(copy_stream == nullptr ? 0 : bytes) {}

void CodedMailbox::encode(const Encoding& encoding, const MatrixView& rows) {
  if (rows.rows == 0) return;
  const CodedRows coded{on_gpu_.span(), encoded_row_bytes(encoding.wire, rows.columns)};
  if (encoding.wire == Wire::int8) context_->launch({rows.rows}, ChooseSteps{rows, coded});
  context_->launch({rows.rows, rows.columns}, EncodeEntries{rows, encoding, coded});
  coded_.record(context_->stream());
  copy(on_host_.span().data(), coded.bytes.data, rows.rows * coded.row_bytes,
       cudaMemcpyDeviceToHost);
}

void CodedMailbox::decode(Wire wire, const MatrixView& rows) {
  if (rows.rows == 0) return;
  const CodedRows coded{on_gpu_.span(), encoded_row_bytes(wire, rows.columns)};
  copy(coded.bytes.data, on_host_.span().data(), rows.rows * coded.row_bytes,
       cudaMemcpyHostToDevice);
  context_->stream().wait_for(copied_);
  context_->launch({rows.rows, rows.columns}, DecodeEntries{coded, wire, rows});
  coded_.record(context_->stream());
}

void CodedMailbox::copy(void* to, const void* from, Count bytes, cudaMemcpyKind kind) {
  if (copy_stream_ == nullptr) return;
  copy_stream_->wait_for(coded_);
  check(cudaMemcpyAsync(to, from, bytes, kind, copy_stream_->get()));
  copied_.record(*copy_stream_);
}

std::span<std::byte> CodedMailbox::contents() const {
  copied_.synchronise();
  return on_host_.span();
}

}  // namespace halognn::gpu
