// The memory that rows pass through between ranks. It can outweigh a rank's own rows, so exchanges
// that never overlap share it: a backward pass needs the forward pass's shapes, the other way
// round.
#pragma once

#include <memory>
#include <vector>

#include "comm/mpi/communicator.h"
#include "device/device.h"

namespace halognn {

struct HaloMatrix {
  Count rows;
  Count width;
  Matrix matrix;
};

struct HaloMailbox {
  Count bytes;
  Mailbox mailbox;
  Transfer sending;  // The send may outlast its exchange, so the next user must wait for it.
};

// Each buffer is freed with its last user.
struct HaloPool {
  std::vector<std::weak_ptr<HaloMatrix>> matrices;
  std::vector<std::weak_ptr<HaloMailbox>> mailboxes;
};

// Hands out the buffers of one exchange, which all differ.
class HaloBuffers {
 public:
  // Without a pool they are the exchange's own.
  explicit HaloBuffers(Device& device, HaloPool* pool = nullptr)
      : device_(device), pool_(pool), unused_(pool == nullptr ? HaloPool{} : *pool) {}

  std::shared_ptr<HaloMatrix> matrix(Count rows, Count width);
  // It has room for the rows in any encoding.
  std::shared_ptr<HaloMailbox> mailbox(Count rows, Count width);

 private:
  Device& device_;
  HaloPool* pool_;
  HaloPool unused_;
};

}  // namespace halognn
