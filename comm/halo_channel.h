// Carries rows of one width between ranks: device to host, over MPI, and back to the device.
#pragma once

#include <vector>

#include "comm/communicator.h"
#include "comm/route.h"
#include "comm/wire.h"

namespace halognn {

// What all of a rank's exchanges share.
struct HaloLink {
  Device& device;
  Communicator& ranks;
  Count bytes_sent = 0;
  double encoding_seconds = 0;
};

// Every rank must make its channels in the same order, since each takes the next tag.
class HaloChannel {
 public:
  HaloChannel(HaloLink& link, Traffic traffic, Count width);

  // Where the caller puts the rows to send.
  [[nodiscard]] MatrixId outgoing() const { return outgoing_; }

  // Starts sending the outgoing rows and receiving the peers'.
  void start(const Encoding& encoding);
  // Waits for the peers' rows.
  MatrixId received();

 private:
  // Rows on the host. Float32 rows travel as they are; others need a second buffer.
  struct HostRows {
    std::vector<float> values;
    std::vector<std::byte> encoded;

    std::span<std::byte> message(Wire wire, Count width);
  };

  HaloLink& link_;
  Traffic traffic_;
  Count width_;
  int tag_;
  Wire wire_ = Wire::fp32;
  Matrix outgoing_;
  Matrix incoming_;
  HostRows sent_;
  HostRows received_;
  Transfer sending_;
  Transfer receiving_;
};

}  // namespace halognn
