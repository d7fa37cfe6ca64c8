// Wraps a device, to count the bytes of its buffers and hold them to a quota.
#pragma once

#include <map>
#include <optional>

#include "device/forwarding_device.h"

namespace halognn {

// Its handles have the inner device's numbers. The libraries' workspaces do not count.
class CountedDevice final : public ForwardingDevice {
 public:
  explicit CountedDevice(std::unique_ptr<Device> inner, std::optional<Count> quota = {})
      : ForwardingDevice(std::move(inner)), quota_(quota) {}

  [[nodiscard]] Count peak_bytes() const { return peak_bytes_; }

  Matrix zero_matrix(Count rows, Count columns) override;
  Matrix sparse_matrix(SparseMatrix matrix) override;
  Floats floats(std::vector<float> values) override;
  Integers integers(std::vector<std::int64_t> values) override;
  Adjacency adjacency(ScaledEdges edges) override;
  Edges edge_set(EdgeSet edges) override;
  Mailbox mailbox(Count bytes) override;

 private:
  // Its bytes count for as long as it lives.
  using Charge = std::shared_ptr<void>;

  Charge charge_for(Count bytes);
  template <class Id>
  Owned<Id> keep(Charge charge, Owned<Id> buffer);
  void release(std::uint32_t id) noexcept override { buffers_.erase(id); }

  std::optional<Count> quota_;
  Count held_bytes_ = 0;
  Count peak_bytes_ = 0;
  std::map<const Csr*, std::weak_ptr<void>> shared_edges_;
  std::map<std::uint32_t, std::pair<Charge, std::shared_ptr<void>>> buffers_;
};

}  // namespace halognn
