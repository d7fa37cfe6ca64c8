#include "device/cuda/nccl_link.h"

#include "dense/cuda/fold_kernels.h"
#include "device/cuda/nccl_library.h"

namespace halognn::gpu {
namespace {

// Transfers have a stream of their own, on which they follow one another. The host never blocks on
// that stream, since it must go on answering MPI and watching for stalls.
class NcclLink final : public DirectLink {
 public:
  explicit NcclLink(LinkedGpu& gpu) : gpu_(gpu) {}

  std::string obstacle() override { return nccl_.open(); }

  Token new_token() override {
    Nccl::UniqueId id{};
    nccl_.check(nccl_.get_unique_id(&id));
    return id.bytes;
  }

  void join(const Token& token, Count rank, Count ranks) override {
    Nccl::Communicator made = nullptr;
    nccl_.check(nccl_.join(&made, narrow<int>(ranks), {token}, narrow<int>(rank)));
    // Unlike an orderly end, this does not wait for ranks that may have failed.
    communicator_ = {made, nccl_.abort};
    ranks_ = ranks;
  }
  [[nodiscard]] bool is_joined() const override { return communicator_ != nullptr; }

  Mailbox mailbox(Count bytes) override { return gpu_.new_mailbox(nullptr, bytes); }

  // In one group no order of peers can deadlock. Both ends skip an empty message.
  void start_swap(const PeerRows& sent, const PeerRows& received, Count row_bytes) override {
    const auto post = [&](const PeerRows& rows, auto call) {
      std::uint8_t* start = gpu_.buffers().get<CodedMailbox>(rows.mailbox).on_gpu().data;
      for (int peer = 0; peer < ranks_; ++peer) {
        const Count bytes = (rows.offsets[peer + 1] - rows.offsets[peer]) * row_bytes;
        if (bytes == 0) continue;
        nccl_.check(call(start + rows.offsets[peer] * row_bytes, bytes, Nccl::bytes, peer,
                         communicator_.get(), stream_.get()));
      }
    };
    follow_own_work();
    nccl_.check(nccl_.group_start());
    post(sent, nccl_.send);
    post(received, nccl_.receive);
    nccl_.check(nccl_.group_end());
  }

  // NCCL's own sum has an order that depends on its plan, so the ranks gather and add instead.
  void start_sum(const FloatRange& range) override {
    constexpr Count most_gathered = Count{1} << 22;
    const Count step = std::min(range.size, divide_up(most_gathered, ranks_));
    auto* gathered = static_cast<float*>(
        gpu_.context().room_in(gathered_, step * ranks_ * Count{sizeof(float)}));
    follow_own_work();
    for (Count first = 0; first < range.size; first += step) {
      const Span<float> own = gpu_.buffers()(range.part(first, std::min(step, range.size - first)));
      nccl_.check(nccl_.all_gather(own.data, gathered, own.size * sizeof(float), Nccl::bytes,
                                   communicator_.get(), stream_.get()));
      const FoldRows add{unpadded({gathered}, ranks_, own.size), unpadded(own, 1, own.size)};
      command_for({1, own.size}, add).issue(stream_, false);
    }
  }

  void wait_for_own_work() override { own_work_.synchronise(); }

  bool is_done() override {
    const bool is_idle = stream_.is_idle();
    Nccl::Status failure = 0;
    nccl_.check(nccl_.get_async_error(communicator_.get(), &failure));
    nccl_.check(failure);
    return is_idle;
  }

 private:
  void follow_own_work() {
    own_work_.record(gpu_.context().stream());
    stream_.wait_for(own_work_);
  }

  LinkedGpu& gpu_;
  Nccl nccl_;
  Stream stream_;
  Event own_work_;
  Room gathered_;
  std::unique_ptr<void, Nccl::Status (*)(void*)> communicator_{nullptr, nullptr};
  Count ranks_ = 1;
};

}  // namespace

std::unique_ptr<DirectLink> make_nccl_link(LinkedGpu& gpu) {
  return std::make_unique<NcclLink>(gpu);
}

}  // namespace halognn::gpu
