// A device that computes nothing and holds next to nothing, but counts what a real one would hold.
// The libraries' workspaces and the kernels' temporary rows are not counted.
#pragma once

#include <unordered_map>

#include "base/memory/mapping.h"
#include "device/device.h"

namespace halognn {

class DryDevice final : public Device {
 public:
  // Bytes that would be in the process's own memory, and in a GPU's.
  struct Footprint {
    Count host = 0;
    Count gpu = 0;
  };

  DryDevice(bool on_gpu, Precision precision, bool packs)
      : on_gpu_(on_gpu), precision_(precision), packs_(packs) {}

  // The peak of the simulated buffers, together with what the process really held at the time.
  [[nodiscard]] Footprint peak() const { return peak_; }
  // The peak of the simulated host buffers alone, if the packed ones had no zeros.
  [[nodiscard]] Count peak_host_buffers() const { return peak_host_buffers_; }
  // Dense features that were left on disk count as held by the host until they are uploaded.
  void pretend_host_holds(Count bytes) { unread_bytes_ = bytes; }

  [[nodiscard]] std::string description() const override { return "dry run"; }
  [[nodiscard]] double available_bytes() const override { return 0x1p62; }
  [[nodiscard]] Precision precision() const override { return precision_; }
  [[nodiscard]] bool shares_edges() const override { return !on_gpu_; }
  [[nodiscard]] bool packs() const override { return packs_; }

  Matrix zero_matrix(Count rows, Count columns) override;
  Matrix dense_matrix(Count rows, Count columns, std::vector<float> values) override;
  Matrix sparse_matrix(SparseMatrix matrix) override;
  Floats floats(std::vector<float> values) override;
  Integers integers(std::vector<std::int64_t> values) override;
  Adjacency adjacency(ScaledEdges edges) override;
  Edges edge_set(EdgeSet edges) override;
  Mailbox mailbox(Count bytes) override;

  void upload(MatrixId /*matrix*/, std::span<const float> /*values*/) override { sample(); }
  void upload(FloatsId /*buffer*/, std::span<const float> /*values*/) override {}
  void download(MatrixId /*matrix*/, std::span<float> /*values*/) override { sample(); }
  void download(const FloatRange& /*range*/, std::span<float> /*values*/) override { sample(); }
  void download(IntegersId /*buffer*/, std::span<std::int64_t> /*values*/) override { sample(); }
  std::span<std::byte> contents(MailboxId mailbox) override {
    return buffers_.at(mailbox.id).addresses.as<std::byte>();
  }
  bool is_ready(MailboxId /*mailbox*/) override { return true; }
  void submit(const Op& operation) override;
  void wait() override { sample(); }
  double seconds_in(Phase /*phase*/) override { return 0; }

 private:
  struct Buffer {
    Footprint footprint;
    // A CPU shares its edges with the route plans, so they are really held, and not counted.
    std::shared_ptr<void> kept;
    Mapping addresses;
    Count most_growth = 0;
  };

  std::uint32_t keep(Buffer buffer);
  std::uint32_t keep_own(Count bytes);
  template <class Shared>
  std::uint32_t keep_shared(Shared edges);
  void sample();
  void release(std::uint32_t id) noexcept override;

  bool on_gpu_;
  Precision precision_;
  bool packs_;
  std::unordered_map<std::uint32_t, Buffer> buffers_;
  std::uint32_t last_id_ = 0;
  Footprint held_;
  Footprint peak_;
  Count peak_host_buffers_ = 0;
  Count unread_bytes_ = 0;
  Count most_growth_ = 0;
};

}  // namespace halognn
