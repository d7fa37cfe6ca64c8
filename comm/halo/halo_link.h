// What all of a rank's exchanges share.
#pragma once

#include <memory>
#include <vector>

#include "comm/mpi/communicator.h"
#include "device/direct_link.h"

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

struct HaloLink {
  Device& device;
  Communicator& ranks;
  Count bytes_sent = 0;
  HaloPool pool;

  // Null if data passes between the ranks through the host.
  [[nodiscard]] DirectLink* direct() const {
    DirectLink* link = device.direct_link();
    return link != nullptr && link->is_joined() ? link : nullptr;
  }
  // Waits for all that has been started on that link.
  void finish_direct(const char* awaited) const {
    DirectLink& link = *direct();
    link.wait_for_own_work();
    ranks.wait_until(awaited, [&] { return link.is_done(); });
  }
};

}  // namespace halognn
