// Carries rows of one width between ranks: device to host, over MPI, and back to the device.
#pragma once

#include <vector>

#include "comm/communicator.h"
#include "comm/route.h"

namespace halognn {

class HaloChannel {
 public:
  HaloChannel(Device& device, Communicator& ranks, Traffic traffic, Count width, int tag);

  // Where the caller puts the rows to send.
  [[nodiscard]] MatrixId outgoing() const { return outgoing_; }

  void start_receiving();
  // Returns the bytes sent.
  Count send();
  // Waits for the peers' rows.
  MatrixId received();
  void finish_sending() { sending_.wait(); }

 private:
  [[nodiscard]] std::vector<Message> by_peer(std::vector<float>& rows,
                                             const std::vector<Count>& offsets) const;

  Device& device_;
  Communicator& ranks_;
  Traffic traffic_;
  Count width_;
  int tag_;
  Matrix outgoing_;
  Matrix incoming_;
  std::vector<float> sent_rows_;
  std::vector<float> received_rows_;
  Transfer sending_;
  Transfer receiving_;
};

}  // namespace halognn
