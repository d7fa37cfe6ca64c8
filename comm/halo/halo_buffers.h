// The memory that rows pass through between ranks. It can outweigh a rank's own rows, so exchanges
// that never overlap share it. A backward pass can, since it receives the shapes that the
// forward pass sends.
#pragma once

#include "comm/halo/halo_link.h"

namespace halognn {

// Hands out the buffers of one exchange, which all differ.
class HaloBuffers {
 public:
  // Delayed rows travel for epochs, beside other exchanges. A direct link keeps all its transfers
  // in one order, so those go through the host.
  enum class Use { pooled, own, delayed };

  HaloBuffers(HaloLink& link, Use use)
      : device_(link.device),
        direct_(use == Use::delayed ? nullptr : link.direct()),
        pool_(use == Use::pooled ? &link.pool : nullptr),
        unused_(pool_ == nullptr ? HaloPool{} : *pool_) {}

  // The link that the mailboxes are for, or null for MPI.
  [[nodiscard]] DirectLink* direct() const { return direct_; }

  std::shared_ptr<HaloMatrix> matrix(Count rows, Count width);
  // It has room for the rows in any encoding.
  std::shared_ptr<HaloMailbox> mailbox(Count rows, Count width);

 private:
  Device& device_;
  DirectLink* direct_;
  HaloPool* pool_;
  HaloPool unused_;
};

}  // namespace halognn
