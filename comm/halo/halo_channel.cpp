#include "comm/halo/halo_channel.h"

namespace halognn {

HaloChannel::HaloChannel(HaloLink& link, Traffic traffic, Count width, HaloBuffers& buffers)
    : link_(link),
      direct_(buffers.direct()),
      traffic_(std::move(traffic)),
      width_(width),
      tag_(link.ranks.new_tag()),
      outgoing_(buffers.matrix(traffic_.sent_offsets.back(), width)),
      incoming_(buffers.matrix(traffic_.received_offsets.back(), width)),
      outbox_(buffers.mailbox(traffic_.sent_offsets.back(), width)),
      inbox_(buffers.mailbox(traffic_.received_offsets.back(), width)) {}

std::vector<Message> HaloChannel::messages_in(MailboxId mailbox,
                                              const std::vector<Count>& offsets) {
  return messages_by_peer(link_.device.contents(mailbox), offsets,
                          encoded_row_bytes(wire_, width_));
}

void HaloChannel::start(const Encoding& encoding) {
  wire_ = encoding.wire;
  const Count row_bytes = encoded_row_bytes(wire_, width_);
  const op::EncodeRows encode{outgoing_->matrix, encoding, outbox_->mailbox};
  link_.bytes_sent += traffic_.sent_offsets.back() * row_bytes;
  if (direct_ != nullptr) {
    link_.device.submit(encode);
    return direct_->start_swap({outbox_->mailbox, traffic_.sent_offsets},
                               {inbox_->mailbox, traffic_.received_offsets}, row_bytes);
  }
  inbox_->sending.wait();
  receiving_ = link_.ranks.receive(messages_in(inbox_->mailbox, traffic_.received_offsets), tag_);
  outbox_->sending.wait();
  link_.device.submit(encode);
  unsent_ = true;
  if (link_.device.is_ready(outbox_->mailbox)) send();
}

void HaloChannel::send() {
  if (!std::exchange(unsent_, false)) return;
  outbox_->sending = link_.ranks.send(messages_in(outbox_->mailbox, traffic_.sent_offsets), tag_);
}

MatrixId HaloChannel::received() {
  direct_ != nullptr ? link_.finish_direct("a peer's rows") : receiving_.wait();
  link_.device.submit(op::DecodeRows{inbox_->mailbox, wire_, incoming_->matrix});
  return incoming_->matrix;
}

}  // namespace halognn
