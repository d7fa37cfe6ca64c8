#include "comm/halo_channel.h"

namespace halognn {

HaloChannel::HaloChannel(Device& device, Communicator& ranks, Traffic traffic, Count width, int tag)
    : device_(device),
      ranks_(ranks),
      traffic_(std::move(traffic)),
      width_(width),
      tag_(tag),
      outgoing_(device.zero_matrix(traffic_.sent_offsets.back(), width)),
      incoming_(device.zero_matrix(traffic_.received_offsets.back(), width)),
      sent_rows_(traffic_.sent_offsets.back() * width),
      received_rows_(traffic_.received_offsets.back() * width) {}

std::vector<Message> HaloChannel::by_peer(std::vector<float>& rows,
                                          const std::vector<Count>& offsets) const {
  std::vector<Message> messages;
  for (Count peer = 0; peer < ranks_.size(); ++peer) {
    const auto part = std::span(rows).subspan(offsets[peer] * width_,
                                              (offsets[peer + 1] - offsets[peer]) * width_);
    messages.push_back({peer, std::as_writable_bytes(part)});
  }
  return messages;
}

void HaloChannel::start_receiving() {
  receiving_ = ranks_.receive(by_peer(received_rows_, traffic_.received_offsets), tag_);
}

Count HaloChannel::send() {
  sending_.wait();
  device_.download(outgoing_, sent_rows_);
  sending_ = ranks_.send(by_peer(sent_rows_, traffic_.sent_offsets), tag_);
  return std::ssize(sent_rows_) * Count{sizeof(float)};
}

MatrixId HaloChannel::received() {
  receiving_.wait();
  device_.upload(incoming_, received_rows_);
  return incoming_;
}

}  // namespace halognn
