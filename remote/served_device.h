// One client's device in the server, with the buffers that the client has made.
#pragma once

#include "device/counted_device.h"
#include "remote/protocol.h"

namespace halognn {

class ServedDevice {
 public:
  ServedDevice(std::unique_ptr<Device> device, std::optional<Count> quota)
      : device_(std::move(device), quota) {}

  [[nodiscard]] CountedDevice& device() { return device_; }
  void obey(request::Order order);

 private:
  template <class Id>
  void keep(Owned<Id> buffer);

  void run(request::MakeMatrix order) { keep(device_.zero_matrix(order.rows, order.columns)); }
  void run(SparseMatrix matrix) { keep(device_.sparse_matrix(std::move(matrix))); }
  void run(std::vector<float> values) { keep(device_.floats(std::move(values))); }
  void run(std::vector<std::int64_t> values) { keep(device_.integers(std::move(values))); }
  void run(request::MakeAdjacency order);
  void run(EdgeSet edges) { keep(device_.edge_set(std::move(edges))); }
  void run(request::MakeMailbox order) { keep(device_.mailbox(order.bytes)); }
  template <class Id>
  void run(const request::Upload<Id, float>& order) {
    device_.upload(order.buffer, order.values.received);
  }
  void run(const request::Upload<MailboxId, std::byte>& order) {
    std::ranges::copy(order.values.received, device_.contents(order.buffer).begin());
  }
  void run(const Op& operation) { device_.submit(operation); }
  void run(request::Release order);

  CountedDevice device_;
  std::uint32_t last_id_ = 0;
  std::map<std::uint32_t, std::shared_ptr<void>> buffers_;
  std::map<std::uint32_t, ScaledEdges> edges_;  // Without scales, for later adjacencies to share.
};

}  // namespace halognn
