// The device that is one NVIDIA GPU.
#include "aggregate/cuda/edge_matrix.h"
#include "device/cuda/nccl_link.h"
#include "device/cuda/operations.h"
#include "device/cuda/select_gpu.h"

namespace halognn::gpu {
namespace {

std::string notes_on(const DeviceOptions& options) {
  return std::string(options.gpu_kernel == GpuKernel::cusparse ? ", cusparse kernel" : "") +
         (options.precision == Precision::mixed ? ", mixed precision" : "") +
         (options.gpu_math == GpuMath::fast ? fast_math_note : "");
}

// While it exchanges nothing with other ranks, it holds operations back until some other call
// needs them. An epoch's two passes then run as one batch, whose neighbours may be fused, and which
// is replayed as a CUDA graph. An upload or a download cuts the batch, as links' negatives do. So
// any other work must reach the stream through context().
class CudaDevice final : public Device, private LinkedGpu {
 public:
  CudaDevice(const DeviceOptions& options, Count turn)
      : description_(select_gpu(turn, options.precision) + notes_on(options)),
        precision_(options.precision),
        operations_(context_, buffers_, options),
        link_(make_nccl_link(*this)) {}

  [[nodiscard]] std::string description() const override { return description_; }
  [[nodiscard]] double available_bytes() const override {
    return static_cast<double>(free_bytes());
  }
  [[nodiscard]] Precision precision() const override { return precision_; }
  DirectLink* direct_link() override { return link_.get(); }

  Matrix zero_matrix(Count rows, Count columns) override {
    MatrixView matrix = MatrixView::padded(nullptr, rows, columns, precision_);
    Room memory = context().allocator().array<std::byte>(matrix.bytes());
    matrix.data = memory.span().data;
    context_.set_to_zero(matrix);
    return {*this, buffers_.keep(Dense{std::move(memory), matrix})};
  }
  Matrix sparse_matrix(SparseMatrix matrix) override {
    return {*this, buffers_.keep(SparseFeatures(context(), matrix))};
  }
  Floats floats(std::vector<float> values) override {
    return {*this, buffers_.keep(context().copy_of<float>(values))};
  }
  Integers integers(std::vector<std::int64_t> values) override {
    return {*this, buffers_.keep(context().copy_of<std::int64_t>(values))};
  }
  Adjacency adjacency(ScaledEdges edges) override {
    return {*this, buffers_.keep(Sparse(context(), edge_matrix(edges)))};
  }
  Edges edge_set(EdgeSet edges) override {
    return {*this, buffers_.keep(WalkableEdges(context(), edges))};
  }
  Mailbox mailbox(Count bytes) override { return new_mailbox(&copy_stream_, bytes); }

  void upload(MatrixId matrix, std::span<const float> values) override {
    context().upload(buffers_(matrix), values);
  }
  void upload(FloatsId buffer, std::span<const float> values) override {
    context().upload(buffers_(buffer), values);
  }
  void download(MatrixId matrix, std::span<float> values) override {
    context().download(buffers_(matrix), values);
  }
  void download(const FloatRange& range, std::span<float> values) override {
    context().download(buffers_(range), values);
  }
  void download(IntegersId buffer, std::span<std::int64_t> values) override {
    context().download(buffers_(buffer), values);
  }

  std::span<std::byte> contents(MailboxId mailbox) override {
    return buffers_.get<CodedMailbox>(mailbox).contents();
  }
  bool is_ready(MailboxId mailbox) override {
    return buffers_.get<CodedMailbox>(mailbox).is_ready();
  }

  void submit(const Op& operation) override {
    constexpr std::size_t most_held = 4096;
    context_.allocator().require_enough();
    held_.push_back(operation);
    if (exchanges_ || held_.size() == most_held) run_held();
  }
  void wait() override {
    context().allocator().require_enough();
    check(cudaDeviceSynchronize());
  }
  double seconds_in(Phase phase) override {
    run_held();
    return operations_.seconds_in(phase);
  }

 private:
  void release(std::uint32_t id) noexcept override {
    held_.empty() ? buffers_.release(id) : released_.push_back(id);
  }

  void run_held() {
    if (!held_.empty()) operations_.run_all(std::exchange(held_, {}));
    for (const std::uint32_t id : std::exchange(released_, {})) buffers_.release(id);
  }

  // Every operation so far is then on its stream.
  Context& context() override {
    run_held();
    return context_;
  }
  Buffers& buffers() override { return buffers_; }
  Mailbox new_mailbox(const Stream* copy_stream, Count bytes) override {
    exchanges_ |= bytes > 0;
    return {*this, buffers_.keep(CodedMailbox(context(), copy_stream, bytes))};
  }

  std::string description_;  // First, since finding it selects the GPU.
  Precision precision_;
  Context context_;
  Stream copy_stream_;
  Buffers buffers_;
  Operations operations_;
  std::vector<Op> held_;
  std::vector<std::uint32_t> released_;  // Held operations may still use these buffers.
  bool exchanges_ = false;
  std::unique_ptr<DirectLink> link_;
};

}  // namespace
}  // namespace halognn::gpu

halognn::Device* halognn::halognn_open_gpu(const DeviceOptions* options, Count turn) {
  return new gpu::CudaDevice(*options, turn);
}

const char* halognn::halognn_gpu_interface() { return HALOGNN_GPU_INTERFACE; }
