// Carries data from one rank's device straight to another's, with no copy on the host.
#pragma once

#include <array>
#include <span>
#include <string>

#include "device/device.h"

namespace halognn {

// All ranks must start their transfers in one order. A transfer follows the operations that were
// submitted before it. Its buffers are in use until is_done() says otherwise. Delayed rows,
// which travel for epochs, would hold up all that follow them, and so go through the host.
class DirectLink {
 public:
  using Token = std::array<char, 128>;

  DirectLink() = default;
  DirectLink(const DirectLink&) = delete;
  DirectLink& operator=(const DirectLink&) = delete;
  virtual ~DirectLink() = default;

  // Why it cannot be joined, or else nothing. It must be asked first.
  virtual std::string obstacle() = 0;
  // One rank makes the token, and all then join with it. Joining waits for the others.
  virtual Token new_token() = 0;
  virtual void join(const Token& token, Count rank, Count ranks) = 0;
  [[nodiscard]] virtual bool is_joined() const = 0;

  // The host cannot read it.
  virtual Mailbox mailbox(Count bytes) = 0;

  // Rows [offsets[p], offsets[p + 1]) are for peer p, or from it.
  struct PeerRows {
    MailboxId mailbox;
    std::span<const Count> offsets;
  };
  virtual void start_swap(const PeerRows& sent, const PeerRows& received, Count row_bytes) = 0;
  // Replaces the values by their sum over the ranks, in rank order.
  virtual void start_sum(const FloatRange& values) = 0;

  // Waits for the operations that the transfers follow, and so for no other rank.
  virtual void wait_for_own_work() = 0;
  // Whether every transfer has ended. It throws if one has failed.
  virtual bool is_done() = 0;
};

}  // namespace halognn
