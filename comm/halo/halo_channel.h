// Carries rows of one width between ranks: over a direct link, or else through the host and MPI.
#pragma once

#include "comm/halo/halo_buffers.h"
#include "comm/halo/route.h"

namespace halognn {

// Every rank must make its channels in the same order, since each takes the next tag.
class HaloChannel {
 public:
  HaloChannel(HaloLink& link, Traffic traffic, Count width, HaloBuffers& buffers);

  // Where the caller puts the rows to send.
  [[nodiscard]] MatrixId outgoing() const { return outgoing_->matrix; }

  // Starts receiving the peers' rows, and encoding the outgoing ones. A device that has them at
  // once sends them now, and any other leaves that to send(), so more work can be submitted first.
  void start(const Encoding& encoding);
  // Waits for the encoded rows and starts sending them, unless that has been done.
  void send();
  // Waits for the peers' rows.
  MatrixId received();
  // Where that puts them.
  [[nodiscard]] MatrixId incoming() const { return incoming_->matrix; }

 private:
  std::vector<Message> messages_in(MailboxId mailbox, const std::vector<Count>& offsets);

  HaloLink& link_;
  DirectLink* direct_;
  Traffic traffic_;
  Count width_;
  int tag_;
  Wire wire_ = Wire::fp32;
  std::shared_ptr<HaloMatrix> outgoing_;
  std::shared_ptr<HaloMatrix> incoming_;
  std::shared_ptr<HaloMailbox> outbox_;
  std::shared_ptr<HaloMailbox> inbox_;
  bool unsent_ = false;
  Transfer receiving_;
};

}  // namespace halognn
