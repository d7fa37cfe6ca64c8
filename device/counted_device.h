// Wraps a device, to count the bytes of its buffers and hold them to a quota.
#pragma once

#include <map>
#include <optional>

#include "device/device.h"

namespace halognn {

// Its handles have the inner device's numbers. The libraries' workspaces do not count.
class CountedDevice final : public Device {
 public:
  explicit CountedDevice(std::unique_ptr<Device> inner, std::optional<Count> quota = {})
      : inner_(std::move(inner)), quota_(quota) {}

  [[nodiscard]] Count peak_bytes() const { return peak_bytes_; }

  [[nodiscard]] std::string description() const override { return inner_->description(); }
  [[nodiscard]] double available_bytes() const override { return inner_->available_bytes(); }
  [[nodiscard]] Precision precision() const override { return inner_->precision(); }
  [[nodiscard]] bool shares_edges() const override { return inner_->shares_edges(); }

  Matrix zero_matrix(Count rows, Count columns) override;
  Matrix sparse_matrix(SparseMatrix matrix) override;
  Floats floats(std::vector<float> values) override;
  Integers integers(std::vector<std::int64_t> values) override;
  Adjacency adjacency(ScaledEdges edges) override;
  Edges edge_set(EdgeSet edges) override;
  Mailbox mailbox(Count bytes) override;

  void upload(MatrixId matrix, std::span<const float> values) override {
    inner_->upload(matrix, values);
  }
  void upload(FloatsId buffer, std::span<const float> values) override {
    inner_->upload(buffer, values);
  }
  void download(MatrixId matrix, std::span<float> values) override {
    inner_->download(matrix, values);
  }
  void download(const FloatRange& range, std::span<float> values) override {
    inner_->download(range, values);
  }
  void download(IntegersId buffer, std::span<std::int64_t> values) override {
    inner_->download(buffer, values);
  }
  std::span<std::byte> contents(MailboxId mailbox) override { return inner_->contents(mailbox); }
  bool is_ready(MailboxId mailbox) override { return inner_->is_ready(mailbox); }
  void submit(const Op& operation) override { inner_->submit(operation); }
  void wait() override { inner_->wait(); }
  double seconds_in(Phase phase) override { return inner_->seconds_in(phase); }

 private:
  // Its bytes count for as long as it lives.
  using Charge = std::shared_ptr<void>;

  Charge charge_for(Count bytes);
  template <class Id>
  Owned<Id> keep(Charge charge, Owned<Id> buffer);
  void release(std::uint32_t id) noexcept override { buffers_.erase(id); }

  std::unique_ptr<Device> inner_;
  std::optional<Count> quota_;
  Count held_bytes_ = 0;
  Count peak_bytes_ = 0;
  std::map<const Csr*, std::weak_ptr<void>> shared_edges_;
  std::map<std::uint32_t, std::pair<Charge, std::shared_ptr<void>>> buffers_;
};

}  // namespace halognn
