#include "comm/halo_channel.h"

#include "base/stopwatch.h"

namespace halognn {

std::span<std::byte> HaloChannel::HostRows::message(Wire wire, Count width) {
  if (wire == Wire::fp32) return std::as_writable_bytes(std::span(values));
  encoded.resize(std::ssize(values) / width * encoded_row_bytes(wire, width));
  return encoded;
}

HaloChannel::HaloChannel(HaloLink& link, Traffic traffic, Count width)
    : link_(link),
      traffic_(std::move(traffic)),
      width_(width),
      tag_(link.ranks.new_tag()),
      outgoing_(link.device.zero_matrix(traffic_.sent_offsets.back(), width)),
      incoming_(link.device.zero_matrix(traffic_.received_offsets.back(), width)),
      sent_{std::vector<float>(traffic_.sent_offsets.back() * width)},
      received_{std::vector<float>(traffic_.received_offsets.back() * width)} {}

void HaloChannel::start(const Encoding& encoding) {
  wire_ = encoding.wire;
  const Count row_bytes = encoded_row_bytes(wire_, width_);
  receiving_ = link_.ranks.receive(
      messages_by_peer(received_.message(wire_, width_), traffic_.received_offsets, row_bytes),
      tag_);
  sending_.wait();
  link_.device.download(outgoing_, sent_.values);
  const std::span<std::byte> message = sent_.message(wire_, width_);
  if (wire_ != Wire::fp32) {
    const Stopwatch clock;
    encode_rows(encoding, width_, sent_.values, message);
    link_.encoding_seconds += clock.seconds();
  }
  sending_ = link_.ranks.send(messages_by_peer(message, traffic_.sent_offsets, row_bytes), tag_);
  link_.bytes_sent += std::ssize(message);
}

MatrixId HaloChannel::received() {
  receiving_.wait();
  if (wire_ != Wire::fp32) {
    const Stopwatch clock;
    decode_rows(wire_, width_, received_.encoded, received_.values);
    link_.encoding_seconds += clock.seconds();
  }
  link_.device.upload(incoming_, received_.values);
  return incoming_;
}

}  // namespace halognn
